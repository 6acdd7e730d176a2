import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineState, inTheSystem } from '../../../engine/context/define-state.ts';
import { change, unchanged } from '../../../engine/context/plan.ts';
import type { Host } from '../../../engine/host/host.ts';
import { flags, outputLines, runChecked } from '../../../system/tool.ts';
import { withoutSemanage } from './too-early.ts';

const portArgs = {
  sel_type: arg.string("The label's type."),
  protocol: arg.string('With `port`, in place of `name`.'),
  port: arg.string('A port, or a range such as `8000-8010`.'),
};

type Port = { protocol: string; port: string };

function portOf({ name, protocol, port }: { name: string } & Partial<Port>): Port {
  const found = /^(tcp|udp|dccp|sctp)\/(\d+(?:-\d+)?)$/.exec(protocol && port ? `${protocol}/${port}` : name);
  if (!found) throw new QctlError('name the port as in tcp/8080, or give both protocol and port');
  return { protocol: found[1]!, port: found[2]! };
}

async function typeOf(host: Host, { protocol, port }: Port, onlyLocal: boolean): Promise<string | undefined> {
  const listing = await runChecked(host, ['semanage', 'port', '--list', ...flags({ '--locallist': onlyLocal })]);
  const rows = outputLines(listing).map((line) => line.split(/[\s,]+/));
  return rows.find(([, kind, ...ports]) => kind === protocol && ports.includes(port))?.[0];
}

async function editPort(host: Host, { protocol, port }: Port, how: readonly string[]): Promise<void> {
  await runChecked(host, ['semanage', 'port', ...how, '--proto', protocol, port]);
}

export const port_policy_present = defineState({
  summary: 'Keep a label on the port `name`, such as `tcp/8080`.',
  args: {
    ...portArgs,
    sel_type: portArgs.sel_type.required(),
    sel_range: arg.string("The label's range, as it is set."),
  },
  strictArgs: true,
  place: inTheSystem,
  async plan({ sel_type, sel_range, ...args }, context) {
    const [{ host }, port, subject] = [context, portOf(args), `SELinux policy for "${args.name}"`];
    const early = await withoutSemanage(context, args.name);
    if (early) return early;
    const old = (await typeOf(host, port, true)) ?? (await typeOf(host, port, false));
    if (old === sel_type) return unchanged(`${subject} already present`);
    const how = [old ? '--modify' : '--add', ...flags({ '--type': sel_type, '--range': sel_range })];
    const changes = { old: old ? { sel_type: old, ...port } : null, new: { sel_type, ...port } };
    return change(changes, () => editPort(host, port, how), {
      would: `${subject} would be set`,
      done: `${subject} was set`,
    });
  },
});

export const port_policy_absent = defineState({
  summary: "Keep the local label off the port `name`. The policy's own labels cannot be removed.",
  args: portArgs,
  strictArgs: true,
  place: inTheSystem,
  async plan({ sel_type, ...args }, context) {
    const [{ host }, port, subject] = [context, portOf(args), `SELinux policy for "${args.name}"`];
    const early = await withoutSemanage(context, args.name);
    if (early) return early;
    const old = await typeOf(host, port, true);
    if (!old || old !== (sel_type ?? old)) return unchanged(`${subject} already absent`);
    return change({ old: { sel_type: old, ...port }, new: null }, () => editPort(host, port, ['--delete']), {
      would: `${subject} would be removed`,
      done: `${subject} was removed`,
    });
  },
});
