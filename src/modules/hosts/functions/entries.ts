import { arg } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import { HostsFile } from '../../../system/hosts-file.ts';

const ip = arg.string('The address.').required();
const alias = arg.string('The host name.').required();
const comment = arg.string("A comment at the end of the address's line.");

async function edit(context: Context, how: (file: HostsFile) => boolean | void): Promise<boolean> {
  const file = await HostsFile.read(context);
  const done = how(file) ?? true;
  await file.save();
  return done;
}

export const list_hosts = defineFunction({
  effect: 'reads',
  summary: 'The `aliases` and `comment` of each address in the hosts file, and its lines of comment.',
  args: {},
  async run(_args, context) {
    const table = [...(await HostsFile.read(context)).table()];
    return Object.fromEntries(table.map(([key, entry]) => [key, typeof entry === 'string' ? [entry] : { ...entry }]));
  },
});

export const get_ip = defineFunction({
  effect: 'reads',
  summary: 'The first address of a host name in the hosts file, or an empty string.',
  args: { host: alias },
  run: async ({ host }, context) => (await HostsFile.read(context)).addressesOf(host)[0] ?? '',
});

export const get_alias = defineFunction({
  effect: 'reads',
  summary: 'The host names of an address in the hosts file.',
  args: { ip },
  run: async ({ ip }, context) => (await HostsFile.read(context)).entry(ip).aliases,
});

export const has_pair = defineFunction({
  effect: 'reads',
  summary: 'Whether the hosts file gives an address all of these names.',
  args: { ip, alias: arg.strings('The host name, or several.').required() },
  async run({ ip, alias }, context) {
    const { aliases } = (await HostsFile.read(context)).entry(ip);
    return alias.every((name) => aliases.includes(name));
  },
});

export const add_host = defineFunction({
  effect: 'changes',
  summary: 'Add a host name to an address.',
  args: { ip, alias },
  run: ({ ip, alias }, context) => edit(context, (file) => file.add(ip, alias)),
});

export const rm_host = defineFunction({
  effect: 'changes',
  summary: 'Take a host name away from an address.',
  args: { ip, alias },
  run: ({ ip, alias }, context) => edit(context, (file) => file.remove(ip, alias)),
});

export const set_host = defineFunction({
  effect: 'changes',
  summary: 'Give an address these host names and no others.',
  args: { ip, alias: arg.string('The names, with spaces between them. None removes the address.').required(), comment },
  run: ({ ip, alias, comment }, context) =>
    edit(context, (file) => file.set(ip, { aliases: alias.match(/\S+/g) ?? [], comment })),
});

export const set_comment = defineFunction({
  effect: 'changes',
  summary: "Set the comment on an address's line. False if there is no such line.",
  args: { ip, comment: comment.required() },
  run: ({ ip, comment }, context) => edit(context, (file) => file.table().has(ip) && file.setComment(ip, comment)),
});
