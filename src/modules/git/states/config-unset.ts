import { arg } from '../../../engine/context/arg.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged } from '../../../engine/context/plan.ts';
import { configArgs, configPlace, openConfig } from './config-file.ts';

export const config_unset = defineState({
  summary: 'Keep the git settings that the regular expression `name` matches unset, in one repository or for a user.',
  args: {
    value_regex: arg.string('Unset only the values that this regular expression finds.'),
    all: arg.flag('Allow several values of one setting to be unset.'),
    ...configArgs,
  },
  strictArgs: true,
  place: configPlace,
  async plan(given, context) {
    const { name, value_regex } = given;
    const { git, config, pending } = await openConfig(context, given);
    const values = value_regex === undefined ? [] : [value_regex];
    const pattern = `^${name.replace(/^\^|\$$/g, '')}$`;
    const found = pending ? undefined : await git.ask(...config, '--null', '--get-regexp', pattern, ...values);
    const matches = new Map<string, string[]>();
    for (const entry of found?.split('\0').slice(0, -1) ?? []) {
      const [key = '', ...lines] = entry.split('\n');
      matches.set(key, [...(matches.get(key) ?? []), lines.join('\n')]);
    }
    if (matches.size === 0) return unchanged('No matching keys are set');
    const several = [...matches].filter(([, all]) => all.length > 1).map(([key]) => key);
    if (several.length > 0 && !given.all)
      return failed(`Several values match for ${several.join(', ')}: set 'all' to True to unset them`);
    const apply = async (): Promise<void> => {
      for (const key of matches.keys()) await git.run(...config, '--unset-all', '--', key, ...values);
    };
    const comments = { would: `${matches.size} key(s) would have value(s) unset`, done: 'Value(s) successfully unset' };
    return change(Object.fromEntries(matches), apply, comments);
  },
});
