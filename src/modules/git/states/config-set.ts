import { repr, str } from '../../../base/python/repr.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { operand } from '../../../system/tool.ts';
import { configArgs, configPlace, openConfig } from './config-file.ts';

export const config_set = defineState({
  summary: 'Keep the git setting `name` at a value, in one repository or for a user.',
  args: {
    value: arg.string('The value.'),
    multivar: arg.custom('a list, or a string with commas', 'Several values, in place of `value`.', (given) =>
      Array.isArray(given) ? given.map(str) : str(given).split(','),
    ),
    ...configArgs,
  },
  strictArgs: true,
  place: configPlace,
  async plan(given, context) {
    const { name, value, multivar, global } = given;
    const wanted = value === undefined ? multivar : [value];
    if (!wanted?.length || (value !== undefined && multivar)) return failed("Give one of 'value' and 'multivar'");

    const { git, config, pending } = await openConfig(context, given);
    const found = pending ? undefined : await git.ask(...config, '--null', '--get-all', operand('git setting', name));
    const old = found?.split('\0').slice(0, -1) ?? null;
    const [key, shown] = [`${global ? 'Global key ' : ''}'${name}'`, repr(value ?? wanted)];
    if (repr(old) === repr(wanted)) return unchanged(`${key} is already set to ${shown}`);

    const verb = old ? 'set to' : 'added as';
    const apply = async (): Promise<Outcome> => {
      for (const [index, item] of wanted.entries()) {
        await git.run(...config, index === 0 ? '--replace-all' : '--add', '--', name, item);
      }
      return { changes: { [name]: { old, new: wanted } }, comment: `${key} was ${verb} ${shown}` };
    };
    return change({ old, new: wanted }, apply, { would: `${key} would be ${verb} ${shown}` });
  },
});
