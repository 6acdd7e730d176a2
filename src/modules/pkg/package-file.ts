import type { Context } from '../../engine/context/context.ts';
import type { PackageManager } from '../../system/packages/manager.ts';
import { openUnhashed, type SourceOptions } from '../../system/sources.ts';

/** Puts a package file on the host. apt and dnf take an argument for a file only by its suffix. */
export async function packageFile(
  context: Context,
  manager: PackageManager,
  source: string,
  options: SourceOptions,
): Promise<{ file: string; version: string }> {
  const { host } = context;
  let file = await (await openUnhashed(context, source, options)).onHost();
  if (!file.startsWith('/') || (manager.format !== 'pacman' && !file.endsWith(`.${manager.format}`))) {
    const renamed = `${await host.temporaryFolder({ onDisk: true, forState: true })}/package.${manager.format}`;
    await host.write(renamed, { copyOf: file });
    file = renamed;
  }
  return { file, version: await manager.versionOfFile(file) };
}
