import { repr, str } from '../../../base/python/repr.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { isFolder } from '../../../system/files/paths.ts';
import { Git, gitUserArgs } from '../../../system/git.ts';
import { operand } from '../../../system/tool.ts';

export const config_set = defineState({
  summary: 'Keep the git setting `name` at a value, in one repository or for a user.',
  args: {
    value: arg.string('The value.'),
    multivar: arg.custom('a list, or a string with commas', 'Several values, in place of `value`.', (given) =>
      Array.isArray(given) ? given.map(str) : str(given).split(','),
    ),
    repo: arg.string('The path of the repository.'),
    global: arg.flag("Use the user's own settings, in place of `repo`."),
    ...gitUserArgs,
  },
  strictArgs: true,
  place: ({ repo, user = 'root' }) => repo ?? `~${user}/.gitconfig`,
  async plan(given, context) {
    const { name, value, multivar, repo = '/', global } = given;
    const wanted = value === undefined ? multivar : [value];
    if (!wanted?.length || (value !== undefined && multivar)) return failed("Give one of 'value' and 'multivar'");
    if (!global && !given.repo) return failed("Non-global config options require the 'repo' argument to be set");

    const git = (await Git.open(context, given)).in(global ? '/' : repo);
    const config = ['config', global ? '--global' : '--local'];
    const pending = (await Git.isPending(context, given)) || (context.test && !(await isFolder(context.host, repo)));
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
