import { str } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import type { Context } from '../../../engine/context/context.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import { packagesOf } from '../../../system/packages/packages.ts';
import { operand, outputLines, runTool } from '../../../system/tool.ts';

const LIST_FILES = {
  deb: ['dpkg-query', '--listfiles'],
  rpm: ['rpm', '--query', '--list'],
  pacman: ['pacman', '--query', '--list', '--quiet'],
};

const rest = 'Package names; all that are installed unless given.';

async function filesOf(
  context: Context,
  given: readonly Value[],
): Promise<{ errors: string[]; packages: Record<string, string[]> }> {
  const all = await packagesOf(context);
  const names = given.length > 0 ? given.map(str) : [...(await all.inventory()).installed.keys()];
  const errors: string[] = [];
  const packages: Record<string, string[]> = {};
  for (const name of names) {
    const { status, stdout, stderr } = await runTool(context.host, [
      ...LIST_FILES[all.manager.format],
      operand('package name', name),
    ]);
    if (status === 0) packages[name] = outputLines(stdout).filter((line) => line.startsWith('/'));
    else errors.push(outputLines(stderr + stdout)[0] ?? name);
  }
  return { errors, packages };
}

export const file_dict = defineFunction({
  effect: 'reads',
  summary: 'The paths that packages installed, by package, under `packages`.',
  args: {},
  rest,
  run: (_args, context, extras) => filesOf(context, extras.rest),
});

export const file_list = defineFunction({
  effect: 'reads',
  summary: 'The paths that packages installed, under `files`.',
  args: {},
  rest,
  async run(_args, context, extras) {
    const { errors, packages } = await filesOf(context, extras.rest);
    return { errors, files: Object.values(packages).flat() };
  },
});
