import type { Host } from '../../engine/host/host.ts';
import { editConfig, readLines } from '../../system/config-file.ts';
import { outputLines, runChecked, runTool } from '../../system/tool.ts';

/** Salt's own file, so that what it has listed there is found. */
export const BOOT_LIST = '/etc/modules-load.d/salt_managed.conf';

/** The kernel does not tell `-` from `_`. */
export const moduleName = (written: string): string => written.trim().replace(/\s.*/, '').replaceAll('-', '_');

export async function loadedModules(host: Host): Promise<Set<string>> {
  return new Set(
    outputLines(await runChecked(host, ['lsmod']))
      .slice(1)
      .map(moduleName),
  );
}

export async function isBuiltIn(host: Host, module: string): Promise<boolean> {
  const { stdout } = await runTool(host, ['modprobe', '--show-depends', module]);
  return outputLines(stdout).at(-1)?.startsWith('builtin ') ?? false;
}

export async function bootModules(host: Host): Promise<Set<string>> {
  return new Set((await readLines(host, BOOT_LIST)).map(moduleName));
}

export async function addToBoot(host: Host, module: string): Promise<void> {
  const lines = await readLines(host, BOOT_LIST);
  const at = lines.findIndex((line) => line.replace(/^#\s*/, '') === module);
  await editConfig(host, BOOT_LIST, lines, at < 0 ? [...lines, module] : lines.with(at, module));
}

export async function removeFromBoot(host: Host, module: string, keepAsComment: boolean): Promise<void> {
  const lines = await readLines(host, BOOT_LIST);
  const kept = lines.flatMap((line) => {
    if (moduleName(line) !== moduleName(module)) return [line];
    return keepAsComment ? [`#${line}`] : [];
  });
  await editConfig(host, BOOT_LIST, lines, kept);
}
