import { randomBytes } from 'node:crypto';
import { revisionsOf } from '../../machines/storage.ts';
import { raise, refuse } from '../../model/errors.ts';
import { valueOf } from '../../model/properties.ts';
import { pythonBool } from '../../model/python-bool.ts';
import { KERNEL_POOL, POOL, type KeptVolume, type QubeRecord } from '../../model/state.ts';
import { lines, type Call, type Methods } from '../call.ts';

const GIB = 2 ** 30;
const STOCK_SIZES = new Map(Object.entries({ root: 10 * GIB, private: 2 * GIB, volatile: 10 * GIB, kernel: 0 }));

const tokens = new Map<string, { readonly qube: QubeRecord; readonly volume: string }>();

function volumeOf({ qube, arg }: Call): string {
  return STOCK_SIZES.has(arg) && qube.klass !== 'AdminVM' ? arg : refuse(`${qube.name} has no volume '${arg}'`);
}

/** The qube from whose volume this one is a snapshot at each start. */
function sourceOf({ fleet, qube }: Call, volume: string): QubeRecord | undefined {
  if (volume === 'private' && qube.klass === 'DispVM') return fleet.templateOf(qube);
  return volume === 'root' && fleet.templateOf(qube) ? fleet.rootOwnerOf(qube) : undefined;
}

const sizeOf = (qube: QubeRecord, volume: string): number => qube.sizes.get(volume) ?? STOCK_SIZES.get(volume) ?? 0;
const idOf = ({ klass, name }: QubeRecord, volume: string): string =>
  `${klass === 'TemplateVM' ? 'vm-templates' : 'appvms'}/${name}/${volume}`;
const isKept = (call: Call, volume: string): volume is KeptVolume =>
  /^(root|private)$/.test(volume) && !sourceOf(call, volume);

function info(call: Call): string {
  const { fleet, qube } = call;
  const volume = volumeOf(call);
  const source = sourceOf(call, volume);
  const isKernel = volume === 'kernel';
  const fields = {
    pool: isKernel ? KERNEL_POOL : POOL,
    vid: isKernel ? valueOf(fleet, qube, 'kernel') : idOf(qube, volume),
    size: sizeOf(source ?? qube, volume),
    usage: 0,
    rw: !isKernel,
    source: source ? idOf(source, volume) : '',
    path: `/var/lib/qubes/${idOf(qube, volume)}-dirty.img`,
    save_on_stop: isKept(call, volume),
    snap_on_start: source !== undefined,
    revisions_to_keep: isKept(call, volume) ? revisionsOf(qube, volume).toKeep : 0,
    ephemeral: false,
    is_outdated: volume === 'root' && !!source && !!qube.boot && qube.boot.layers.join() !== source.layers?.join(),
  };
  const text = (value: string | number | boolean): string | number =>
    typeof value === 'boolean' ? pythonBool(value) : value;
  return lines(Object.entries(fields).map(([name, value]) => `${name}=${text(value)}`));
}

async function cloneTo(call: Call): Promise<void> {
  const { qube, payload, storage } = call;
  const volume = volumeOf(call);
  const source = tokens.get(payload) ?? refuse('the token is unknown or used');
  tokens.delete(payload);
  if (qube.power !== 'Halted') raise('QubesVMNotHaltedError', `Domain is not powered off: '${qube.name}'`);
  if (source.volume !== volume || !isKept(call, volume))
    return raise('StoragePoolException', `Cannot import into ${volume}`);
  if (source.qube === qube) return;
  await storage.addRevision(qube, volume, volume === 'private' ? storage.pathOf(qube, volume) : undefined);
  qube.sizes.set(volume, sizeOf(source.qube, volume));
  if (volume === 'root') qube.layers = source.qube.layers && [...source.qube.layers];
  else await storage.copyPrivate(source.qube, qube);
}

function revert(call: Call): Promise<void> {
  const { qube, payload, storage, power } = call;
  const volume = volumeOf(call);
  if (!isKept(call, volume)) return refuse(`${volume} has no revisions`);
  return power.inTurn(qube, async () => {
    const revision =
      revisionsOf(qube, volume).list.find(({ id }) => id === payload) ?? refuse('there is no such revision');
    if (qube.power !== 'Halted')
      raise('StoragePoolException', `Cannot revert dirty volume ${idOf(qube, volume)}, stop the qube first`);
    await storage.revert(qube, volume, revision);
  });
}

export const volumeMethods: Methods = {
  'admin.pool.List': { to: 'dom0', answer: () => lines([KERNEL_POOL, POOL]) },
  'admin.vm.volume.List': { answer: ({ qube }) => lines(qube.klass === 'AdminVM' ? [] : STOCK_SIZES.keys()) },
  'admin.vm.volume.Info': { takes: 'arg', answer: info },
  'admin.vm.volume.Resize': {
    takes: 'both',
    answer(call) {
      const volume = volumeOf(call);
      if (!/^\d{1,15}$/.test(call.payload)) refuse('a size is a number of bytes');
      if (volume === 'kernel' || sourceOf(call, volume)) raise('StoragePoolException', `Cannot resize ${volume}`);
      call.qube.sizes.set(volume, Number(call.payload));
    },
  },
  'admin.vm.volume.ListSnapshots': {
    takes: 'arg',
    answer(call) {
      const volume = volumeOf(call);
      return lines(isKept(call, volume) ? revisionsOf(call.qube, volume).list.map(({ id }) => id) : []);
    },
  },
  'admin.vm.volume.Revert': { takes: 'both', answer: revert },
  'admin.vm.volume.Set.revisions_to_keep': {
    takes: 'both',
    answer(call) {
      const volume = volumeOf(call);
      if (!/^(-1|\d{1,9})$/.test(call.payload)) refuse('revisions_to_keep is a number, from -1 up');
      if (isKept(call, volume)) revisionsOf(call.qube, volume).toKeep = Number(call.payload);
    },
  },
  'admin.vm.volume.CloneFrom': {
    takes: 'arg',
    answer(call) {
      const [volume, token] = [volumeOf(call), randomBytes(16).toString('hex')];
      tokens.set(token, { qube: sourceOf(call, volume) ?? call.qube, volume });
      return token;
    },
  },
  'admin.vm.volume.CloneTo': { takes: 'both', answer: cloneTo },
};
