import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { linesOf, listQubes, pairsOf } from '../../qubesd/qubes.ts';
import { misuse, needQube, print, printTable, type Invocation, type Tool } from './tool.ts';

function bytesOf(size = ''): number {
  const [, digits, unit = '', binary] = /^(\d+) ?(?:([KMGT])(i)?)?B?$/i.exec(size) ?? misuse(`'${size}' is no size`);
  return Number(digits) * (binary ? 1024 : 1000) ** (unit ? 'KMGT'.indexOf(unit.toUpperCase()) + 1 : 0);
}

async function listVolumes({ admin }: Invocation, names: readonly string[]): Promise<void> {
  const rows = [['POOL:VOLUME', 'VMNAME', 'VOLUME_NAME']];
  for (const qube of names.length > 0 ? names : (await listQubes(admin)).map(({ name }) => name)) {
    for (const volume of linesOf(await admin.call('admin.vm.volume.List', qube))) {
      const info = pairsOf(linesOf(await admin.call('admin.vm.volume.Info', qube, volume)));
      rows.push([`${info.get('pool')}:${info.get('vid')}`, qube, volume]);
    }
  }
  printTable(rows);
}

export const qvmVolume: Tool = {
  usage:
    'list [QUBE...] | info QUBE:VOLUME [PROPERTY] | (extend|resize) [--force] QUBE:VOLUME SIZE' +
    ' | revert QUBE:VOLUME [REVISION] | config QUBE:VOLUME revisions_to_keep N',
  flags: 'force|f',
  async run(invocation) {
    const {
      admin,
      has,
      words: [action = 'list', ...words],
    } = invocation;
    if (/^(list|ls|l)$/.test(action)) return listVolumes(invocation, words);
    if (!/^(info|i|extend|resize|revert|config|set)$/.test(action))
      misuse(`the sandbox does not support the action '${action}'`);
    const [name, volume = misuse('name a volume as QUBE:VOLUME')] = (words[0] ?? '').split(':');
    const { name: qube } = await needQube(admin, name);
    const info = pairsOf(linesOf(await admin.call('admin.vm.volume.Info', qube, volume)));
    const revisions = linesOf(await admin.call('admin.vm.volume.ListSnapshots', qube, volume));
    if (action.startsWith('i')) {
      if (words[1] === 'revisions') return print(revisions);
      if (words[1]) return print([info.get(words[1]) ?? misuse(`no such property: ${words[1]}`)]);
      printTable([...info]);
      const heading = `List of available revisions (for revert):${revisions.length > 0 ? '' : ' none'}`;
      return print([heading, ...revisions.map((id) => `  ${id}`)]);
    }
    if (action === 'revert') {
      const revision = words[1] ?? revisions.at(-1);
      if (!revision) throw new QctlError('No snapshots available');
      return void (await admin.call('admin.vm.volume.Revert', qube, volume, revision));
    }
    if (action === 'config' || action === 'set') {
      if (words[1] !== 'revisions_to_keep') misuse('the sandbox can set only revisions_to_keep');
      return void (await admin.call('admin.vm.volume.Set.revisions_to_keep', qube, volume, words[2]));
    }
    const size = bytesOf(words[1]);
    if (size < Number(info.get('size')) && !has('force'))
      throw new QctlError(`${qube}:${volume} would shrink; give --force for that`);
    await admin.call('admin.vm.volume.Resize', qube, volume, String(size));
  },
};
