import { arg } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { change, unchanged } from '../../../engine/context/plan.ts';
import { HostsFile, hostsPath } from '../../../system/hosts-file.ts';
import { isResetAtStart, protectHint } from '../../../system/protected-files.ts';

const ip = arg.strings('The address, or several.').required();
const place = (_args: unknown, context: Context): string => hostsPath(context);

/** A qube that starts puts its own name in place of the last one on its loopback lines. */
async function overwrittenNames(context: Context, addresses: readonly string[]): Promise<string[]> {
  const own = ['::1', context.grains.get('os_family') === 'Debian' ? '127.0.1.1' : '127.0.0.1'];
  const hit = addresses.filter((address) => own.includes(address) && hostsPath(context) === '/etc/hosts');
  if (hit.length === 0 || !(await isResetAtStart(context, '/etc/hostname'))) return [];
  return [
    `At each start, Qubes replaces the last name of ${hit.join(' and ')} with the qube's own. ` +
      `Use another address, such as 127.0.0.2, or ${protectHint('/etc/hostname')}.`,
  ];
}

const orNone = (warnings: string[]): string[] | undefined => (warnings.length > 0 ? warnings : undefined);

export const present = defineState({
  summary: 'Keep the host name `name` in /etc/hosts, or in the file that the setting `hosts.file` names.',
  args: {
    ip,
    comment: arg.string("A comment at the end of the address's line."),
    clean: arg.flag('Take the name away from every other address.'),
  },
  strictArgs: true,
  place,
  async plan({ name, ip: wanted, comment: given, clean }, context) {
    const file = await HostsFile.read(context);
    const [current, comment] = [file.addressesOf(name), given?.trim()];
    const others = current.filter((address) => !wanted.includes(address));
    const added = wanted.filter((address) => !current.includes(address));
    const commented = comment ? wanted.filter((address) => file.entry(address).comment !== comment) : [];
    const removed = clean ? others : [];
    for (const address of added) file.add(address, name);
    for (const address of commented) file.setComment(address, comment!);
    for (const address of removed) file.remove(address, name);

    const stray = clean ? [] : others;
    const warnings = orNone([
      ...stray.map((address) => `Host ${name} is also listed for ${address}. Add that to ip, or set clean: True.`),
      ...(await overwrittenNames(context, added)),
    ]);
    const steps = [
      ...added.map((address) => `Host ${name} (${address}) % added`),
      ...commented.map((address) => `Comment for ${address} % set`),
      ...removed.map((address) => `Host ${name} (${address}) % removed`),
    ];
    if (steps.length === 0) return { ...unchanged(`Host ${name} (${wanted.join(', ')}) already present`), warnings };
    const each = (addresses: string[], text = name): Record<string, string[]> | undefined =>
      addresses.length > 0 ? Object.fromEntries(addresses.map((address) => [address, [text]])) : undefined;
    const told = (verb: string): string => steps.join('\n').replaceAll(' % ', ` ${verb} `);
    const changes = { added: each(added), comment_added: each(commented, comment), removed: each(removed) };
    return { ...change(changes, () => file.save(), { would: told('would be'), done: told('was') }), warnings };
  },
});

export const absent = defineState({
  summary: 'Keep the host name `name` away from an address in the hosts file.',
  args: { ip },
  strictArgs: true,
  place,
  async plan({ name, ip: addresses }, context) {
    const file = await HostsFile.read(context);
    const found = file.addressesOf(name).filter((address) => addresses.includes(address));
    if (found.length === 0) return unchanged(`Host ${name} (${addresses.join(', ')}) already absent`);
    for (const address of found) file.remove(address, name);
    const subject = `${name} (${found.join(', ')})`;
    return change({}, () => file.save().then(() => ({ changes: { host: name } })), {
      would: `Host ${subject} needs to be removed`,
      done: `Removed host ${subject}`,
    });
  },
});

export const only = defineState({
  summary: 'Keep the address `name` in the hosts file with these host names and no others.',
  args: { hostnames: arg.strings('The names, in order. An empty list removes the address.').required() },
  strictArgs: true,
  place,
  async plan({ name, hostnames }, context) {
    const file = await HostsFile.read(context);
    const aliases = hostnames.flatMap((names) => names.match(/\S+/g) ?? []);
    const [old, wanted] = [file.entry(name).aliases.join(' '), aliases.join(' ')];
    if (old === wanted) return unchanged(`IP address ${name} already set to "${wanted}"`);
    file.set(name, { aliases });
    const what = `${name} from "${old}" to "${wanted}"`;
    const plan = change({}, () => file.save().then(() => ({ changes: { [name]: { old, new: wanted } } })), {
      would: `Would change ${what}`,
      done: `successfully changed ${what}`,
    });
    return { ...plan, warnings: orNone(await overwrittenNames(context, aliases.at(-1) === context.id ? [] : [name])) };
  },
});
