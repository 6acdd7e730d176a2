import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { str } from '../../base/python/repr.ts';
import { arg, type Arg } from '../../engine/context/arg.ts';
import type { Host } from '../../engine/host/host.ts';
import { isFolder, makeFolders } from '../../system/files/paths.ts';
import { exists, readFact } from '../../system/probe.ts';
import { flags, operand, outputLines, runChecked, runTool } from '../../system/tool.ts';
import { unescapeField } from './fstab.ts';

export const splitOptions = (text: string): string[] =>
  text.match(/(?:[^,"]|"[^"]*")+/g)?.map((one) => one.trim()) ?? [];

export const optionsArg = (doc: string): Arg<string[] | undefined> =>
  arg.custom('a list, or options with commas between them', doc, (value) =>
    [value].flat().map(str).flatMap(splitOptions),
  );

export const mountArgs = {
  device: arg.string('What to mount: a path, a tag such as `UUID=...`, or an address.'),
  mkmnt: arg.flag('Make the mount point if it is missing.'),
  fstype: arg.string('The type of the file system.'),
  opts: optionsArg('The mount options.').default('defaults'),
  user: arg.string('Run the command as this user.'),
};

/** One line of the kernel's mountinfo, under Salt's names. */
export type ActiveMount = {
  readonly name: string;
  readonly device: string;
  readonly fstype: string;
  readonly opts: readonly string[];
  readonly superopts: readonly string[];
  readonly root: string;
  readonly major: string;
  readonly minor: string;
  readonly mountid: string;
  readonly parentid: string;
};

export async function activeMounts(host: Host): Promise<ActiveMount[]> {
  return outputLines((await host.read('/proc/self/mountinfo')).toString()).map((line) => {
    const fields = line.split(' ').map(unescapeField);
    const [mountid = '', parentid = '', numbers = '', root = '', name = '', opts = ''] = fields;
    const [fstype = '', device = '', superopts = ''] = fields.slice(fields.indexOf('-', 6) + 1);
    const [major = '', minor = ''] = numbers.split(':');
    return {
      name,
      device,
      fstype,
      opts: splitOptions(opts),
      superopts: splitOptions(superopts),
      root,
      major,
      minor,
      mountid,
      parentid,
    };
  });
}

/** The topmost mount at a path. */
export async function mountAt(host: Host, name: string): Promise<ActiveMount | undefined> {
  const [mounts, real] = await Promise.all([activeMounts(host), host.realpath(name)]);
  return mounts.findLast((mount) => mount.name === real);
}

/** The path of a device that is given by a path or a tag. */
export async function devicePath(host: Host, device: string): Promise<string | undefined> {
  if (device.startsWith('/')) return host.realpath(device);
  if (!/^(PART)?(UUID|LABEL)=/.test(device)) return undefined;
  const { status, stdout } = await runTool(host, ['findfs', device]);
  return status === 0 ? host.realpath(stdout.trim()) : undefined;
}

export interface MountRequest {
  readonly name: string;
  /** Without one, the fstab says what to mount. */
  readonly device?: string;
  readonly fstype?: string;
  readonly opts?: readonly string[];
  readonly mkmnt?: boolean;
  readonly user?: string;
}

export const isBind = ({ opts = [] }: MountRequest): boolean => opts.includes('bind') || opts.includes('rbind');

/** Whether what is mounted is the device that was asked for. */
export async function isSameDevice(
  host: Host,
  active: ActiveMount,
  wanted: MountRequest & { device: string },
): Promise<boolean> {
  const { device, fstype } = wanted;
  if (isBind(wanted)) {
    const [one, other] = outputLines(
      (await runTool(host, ['stat', '-L', '--format=%d:%i', '--', device, active.name])).stdout,
    );
    return other !== undefined && one === other;
  }
  // Such a file system has no device, and its files would not outlive a new mount.
  if (fstype === active.fstype && /^(tmpfs|ramfs|proc|sysfs)$/.test(fstype)) return true;
  const bare = (name: string): string => name.replace(/^\w+#|\/$/g, '');
  if (bare(device) === bare(active.device)) return true;
  const backing = await readFact(host, `/sys/dev/block/${active.major}:${active.minor}/loop/backing_file`);
  const path = await devicePath(host, device);
  return path !== undefined && (path === backing || path === (await devicePath(host, active.device)));
}

export async function mount(host: Host, request: MountRequest): Promise<void> {
  const { name, device, fstype, opts = [], mkmnt, user } = request;
  if (!(await exists(host, name))) {
    if (!mkmnt)
      throw new QctlError('Mount directory is not present', {
        hint: 'Set mkmnt: True, or require a state that makes it.',
      });
    await makeMountPoint(host, request);
  }
  const given = device
    ? [...flags({ '-o': opts.join() || false, '-t': fstype || false }), operand('device', device)]
    : [];
  await runChecked(host, ['mount', ...given, operand('mount point', name)], { user });
}

export async function makeMountPoint(host: Host, request: MountRequest): Promise<void> {
  const { name, device = '', user } = request;
  const owner = user ? await host.user(user) : undefined;
  // A file can only be bound onto a file.
  const isFile = isBind(request) && (await exists(host, device)) && !(await isFolder(host, device));
  await makeFolders(host, isFile ? name.replace(/[^/]*$/, '') : name, { uid: owner?.uid, gid: owner?.gid });
  if (isFile) await host.write(name, Buffer.alloc(0), { mode: 0o644 });
}

/** FUSE and NFS take new options only at a new mount. */
export async function remount(host: Host, request: MountRequest): Promise<void> {
  if (!/^(nfs|cvfs|fuse)/.test(request.fstype ?? ''))
    return mount(host, { ...request, opts: ['remount', ...(request.opts ?? [])] });
  await unmount(host, request.name, request);
  await mount(host, request);
}

export async function unmount(
  host: Host,
  name: string,
  { user, lazy = false }: { user?: string; lazy?: boolean },
): Promise<void> {
  await runChecked(host, ['umount', ...flags({ '-l': lazy }), operand('mount point', name)], { user });
}

/** The swap spaces in use, by path, with their sizes in KiB. */
export async function activeSwaps(host: Host): Promise<Map<string, Record<string, string>>> {
  const table = await runChecked(host, [
    'swapon',
    '--show=NAME,TYPE,SIZE,USED,PRIO',
    '--bytes',
    '--raw',
    '--noheadings',
  ]);
  const kib = (bytes = ''): string => String(Number(bytes) / 1024);
  return new Map(
    outputLines(table).map((line) => {
      const [name = '', type = '', size, used, priority = ''] = line.split(' ');
      return [name.replaceAll('\\x20', ' '), { type, size: kib(size), used: kib(used), priority }];
    }),
  );
}
