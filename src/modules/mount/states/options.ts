import { PyDict } from '../../../base/python/dict.ts';
import { str } from '../../../base/python/repr.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import type { Host } from '../../../engine/host/host.ts';
import { optionsArg, type ActiveMount } from '../active.ts';

export const comparisonArgs = {
  hidden_opts: optionsArg('Options that the kernel does not list, so that their absence is no reason to remount.'),
  extra_mount_invisible_options: optionsArg('As `hidden_opts`.'),
  extra_mount_invisible_keys: optionsArg('As `hidden_opts`, for options of the form KEY=VALUE, by their keys.'),
  extra_mount_ignore_fs_keys: arg.dict('Such keys, by the type of file system.'),
  extra_mount_translate_options: arg.dict('Options, each with the form in which the kernel lists it.'),
};

/** These are for `mount` and its helpers, or last only while a mount is made. */
const UNLISTED = new RegExp(
  `^(${`defaults auto noauto nofail nobootwait _netdev comment x-.* X-.* users? nouser owner group r?bind remount loop offset
  r?(private|shared|slave|unbindable) actimeo bg fg intr nointr retry soft port password credentials secretfile
  delay_connect reconnect direct-io-mode nonempty transform_symlinks backup-volfile-servers`.replace(/\s+/g, '|')})$`,
);

/** What undoes each flag. The kernel lists the flag, or else nothing. */
const OPPOSITES = new Map(
  Object.entries({
    ro: 'rw',
    nosuid: 'suid',
    nodev: 'dev',
    noexec: 'exec',
    sync: 'async',
    noatime: 'atime',
    nodiratime: 'diratime',
  }),
);

/** tmpfs lists none of these. */
const TMPFS_DEFAULTS = ['mode=1777', 'uid=0', 'gid=0'];

async function asListed(host: Host, option: string): Promise<string> {
  const [, key, value = ''] = /^(\w+)=(.*)/.exec(option) ?? [];
  const [, count, unit = ''] = /^(\d+)([kmgt]?)$/i.exec(value) ?? [];
  if (key === 'size' && count)
    return `size=${Math.ceil((Number(count) * 1024 ** ' kmgt'.indexOf(unit.toLowerCase() || ' ')) / 4096) * 4}k`;
  if (count) return `${key}=${value.replace(/^0+(?=\d)/, '')}`;
  if (key === 'uid') return `uid=${(await host.user(value))?.uid ?? value}`;
  if (key === 'gid') return `gid=${(await host.group(value))?.gid ?? value}`;
  return option === 'tcp' || option === 'udp' ? `proto=${option}` : option.replaceAll('"', '');
}

/** The wanted options that are not in force, and the opposites of flags that the fstab had `before` and that still are. */
export async function lackingOptions(
  host: Host,
  active: ActiveMount,
  args: ArgValues<typeof comparisonArgs> & { readonly opts: readonly string[] },
  before: readonly string[],
): Promise<string[]> {
  const implied = active.fstype === 'tmpfs' ? TMPFS_DEFAULTS : [];
  const listed = await Promise.all([...active.opts, ...active.superopts].map((option) => asListed(host, option)));
  const keyOf = (option: string): string => option.split('=')[0]!;
  const byType = (args.extra_mount_ignore_fs_keys ?? new PyDict()).get(active.fstype) ?? [];
  const hidden = [
    args.hidden_opts,
    args.extra_mount_invisible_options,
    args.extra_mount_invisible_keys,
    [byType].flat().map(str),
  ].flat();
  const dropped = before
    .filter((option) => !args.opts.includes(option))
    .flatMap((option) => OPPOSITES.get(option) ?? []);

  const lacking: string[] = [];
  for (const option of new Set([...dropped, ...args.opts])) {
    const key = keyOf(option);
    if (
      UNLISTED.test(key) ||
      hidden.includes(option) ||
      hidden.includes(key) ||
      (active.fstype === 'ramfs' && key === 'size')
    )
      continue;
    const form = await asListed(host, str(args.extra_mount_translate_options?.get(option) ?? option));
    const undone = [...OPPOSITES].find(([, opposite]) => opposite === form)?.[0];
    const isImplied = implied.includes(form) && !listed.some((other) => keyOf(other) === key);
    if (undone ? listed.includes(undone) : !listed.includes(form) && !isImplied) lacking.push(option);
  }
  return lacking;
}
