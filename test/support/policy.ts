import { localHost } from '../../src/dom0/host/local-host.ts';
import { Draft } from '../../src/dom0/policy/draft.ts';
import { loadPolicy } from '../../src/dom0/policy/load.ts';

/** The policy that some files make. Their names start from /etc/qubes/policy.d, and they exist only in memory. */
export async function policyOf(files) {
  const machine = localHost();
  const { host } = new Draft(machine);
  for (const folder of ['/etc/qubes', '/etc/qubes-rpc', '/run/qubes']) await host.remove(folder);
  for (const [name, text] of Object.entries(files)) {
    const file = name.startsWith('/') ? name : `/etc/qubes/policy.d/${name}`;
    for (const { index } of file.matchAll(/(?<=.)\//g))
      if (!(await host.stat(file.slice(0, index)))) await host.mkdir(file.slice(0, index));
    await host.write(file, Buffer.from(text));
  }
  return loadPolicy(host).finally(() => machine.close());
}

/** dom0 and a fleet file's `qubes`, all halted. */
export function domainsOf(qubes) {
  const all = Object.entries(qubes).map(([name, { class: klass = 'AppVM', tags = [], properties = {} }]) => [
    name,
    {
      klass,
      tags,
      defaultDispvm: properties.default_dispvm || undefined,
      isDisposableTemplate: properties.template_for_dispvms,
    },
  ]);
  return new Map([['dom0', { klass: 'AdminVM', tags: [], isRunning: true }], ...all]);
}
