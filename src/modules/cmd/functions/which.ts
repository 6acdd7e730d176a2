import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';

const cmd = arg.string('The name of the program.').required();

export const which = defineFunction({
  effect: 'reads',
  summary: 'The path of a program on the target, or None.',
  args: { cmd },
  run: async ({ cmd }, { host }) => (await host.which(cmd)) ?? null,
});

export const whichBin = defineFunction({
  effect: 'reads',
  summary: 'The path of the first of these programs that the target has, or None.',
  args: { cmds: arg.strings('The names of the programs.').required() },
  run: async ({ cmds }, { host }) => (await Promise.all(cmds.map((name) => host.which(name)))).find(Boolean) ?? null,
});

export const hasExec = defineFunction({
  effect: 'reads',
  summary: 'Whether the target has a program.',
  args: { cmd },
  run: async ({ cmd }, { host }) => (await host.which(cmd)) !== undefined,
});
