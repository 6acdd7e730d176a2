import path from 'node:path';
import { arg } from '../../engine/context/arg.ts';
import type { Context } from '../../engine/context/context.ts';
import type { FileInfo } from '../../engine/host/host.ts';
import { isWithin } from '../../engine/host/path.ts';
import { makeFolders } from './paths.ts';
import { attributesOf } from './permissions.ts';

export const backupArg = arg.string(
  'With `minion`, keep the replaced file under `file_backup` in the `cachedir`. The default is the setting `backup_mode`.',
);

/** Such as `Mon_Jul_27_14:05:09_123000_2026`, the form that Salt's tools look for. */
function timestamp(now = new Date()): string {
  const [weekday, month, day, year] = now.toDateString().split(' ');
  const microseconds = String(now.getMilliseconds() * 1000).padStart(6, '0');
  return [weekday, month, day, now.toTimeString().slice(0, 8), microseconds, year].join('_');
}

/** Salt's `cachedir`, which lies below `root_dir`. */
export function cacheFolder({ settings }: Context): string {
  const [root, cache] = [settings.string('root_dir') ?? '/', settings.string('cachedir') ?? '/var/cache/salt/minion'];
  return isWithin(path.resolve('/', cache), root) ? path.resolve('/', cache) : path.join(root, cache);
}

/** Keeps a copy of a file that is about to be replaced, if the state or the settings ask for one. */
export async function backUp(context: Context, file: string, found: FileInfo, backup?: string): Promise<void> {
  const { host, settings } = context;
  const mode = backup && backup !== 'False' ? backup : settings.string('backup_mode');
  if (mode !== 'minion' && mode !== 'both') return;
  const cache = cacheFolder(context);
  const copy = path.join(cache, 'file_backup', `${path.resolve(file)}_${timestamp()}`);
  await makeFolders(host, cache);
  // The folders above the original may be all that kept it private.
  await makeFolders(host, path.dirname(copy), { mode: 0o700 });
  await host.write(copy, { copyOf: file }, attributesOf(found));
}
