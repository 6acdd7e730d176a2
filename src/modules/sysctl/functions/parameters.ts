import { truthy } from '../../../base/python/compare.ts';
import { str } from '../../../base/python/repr.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import { readLines } from '../../../system/config-file.ts';
import { outputLines, runTool } from '../../../system/tool.ts';
import { assignParameter, parameterIn, persistence, readParameter, SYSCTL_CONFIG, sysctlConfigArg } from '../sysctl.ts';

const name = arg.string('The kernel parameter.').required();
const value = arg.string('The value.').required();

export const get = defineFunction({
  effect: 'reads',
  summary: 'The value of a kernel parameter, or an empty string if there is none.',
  args: { name },
  run: async ({ name }, { host }) => (await readParameter(host, name)) ?? '',
});

export const show = defineFunction({
  effect: 'reads',
  summary: 'All kernel parameters with their values.',
  args: { config_file: arg.value('Give those that this file sets instead.') },
  async run({ config_file = null }, { host }) {
    const lines = truthy(config_file)
      ? await readLines(host, str(config_file))
      : outputLines((await runTool(host, ['sysctl', '-a'])).stdout);
    return Object.fromEntries(lines.map(parameterIn).filter((pair) => pair !== undefined));
  },
});

export const assign = defineFunction({
  effect: 'changes',
  summary: 'Set a kernel parameter until the next boot.',
  args: { name, value },
  run: ({ name, value }, { host }) => assignParameter(host, name, value).then(() => ({ [name]: value })),
});

export const persist = defineFunction({
  effect: 'changes',
  summary: 'Set a kernel parameter, now and at boot.',
  args: { name, value, config: sysctlConfigArg },
  async run({ name, value, config }, { host }) {
    const update = await persistence(host, name, value, config);
    await update?.();
    return update ? 'Updated' : 'Already set';
  },
});

export const default_config = defineFunction({
  effect: 'reads',
  summary: 'The file that `sysctl.persist` writes to.',
  args: {},
  run: () => SYSCTL_CONFIG,
});
