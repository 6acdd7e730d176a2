import { arg } from '../../../engine/context/arg.ts';
import { atName, defineState, inTheSystem } from '../../../engine/context/define-state.ts';
import { change, failed, isEmpty, unchanged } from '../../../engine/context/plan.ts';
import { exists } from '../../../system/probe.ts';
import { editRule, FILE_TYPES, findRule, hasLabel, relabel, ruleArgs } from '../selinux.ts';
import { withoutSemanage } from './too-early.ts';

const stateArgs = { ...ruleArgs, filetype: ruleArgs.filetype.default('a') };

export const fcontext_policy_present = defineState({
  summary: 'Keep a rule that gives a label to the paths that match the pattern `name`. It relabels no file.',
  args: { ...stateArgs, sel_type: ruleArgs.sel_type.required() },
  strictArgs: true,
  place: inTheSystem,
  async plan(args, context) {
    const { name, sel_type } = args;
    const early = await withoutSemanage(context, name);
    if (early) return early;
    const old = await findRule(context.host, args);
    const subject = `SELinux policy for "${name}"`;
    if (old && hasLabel(old, args)) return unchanged(`${subject} already present`);
    const changes = old
      ? { old: { [name]: { sel_type: old.sel_type } }, new: { [name]: { sel_type } } }
      : { old: {}, new: { [name]: { filetype: FILE_TYPES[args.filetype], sel_type } } };
    return change(changes, () => editRule(context.host, old ? 'modify' : 'add', args), {
      would: `${subject} would be set`,
      done: `${subject} was set`,
    });
  },
});

export const fcontext_policy_absent = defineState({
  summary: "Keep the local rule for the pattern `name` away. The policy's own rules cannot be removed.",
  args: stateArgs,
  strictArgs: true,
  place: inTheSystem,
  async plan(args, context) {
    const early = await withoutSemanage(context, args.name);
    if (early) return early;
    const old = await findRule(context.host, args, { onlyLocal: true });
    const subject = `SELinux policy for "${args.name}"`;
    if (!old || !hasLabel(old, args)) return unchanged(`${subject} already absent`);
    return change({ old: { [args.name]: old }, new: {} }, () => editRule(context.host, 'delete', args), {
      would: `${subject} would be removed`,
      done: `${subject} was removed`,
    });
  },
});

export const fcontext_policy_applied = defineState({
  summary: 'Keep the path `name` labelled as the rules say.',
  args: { recursive: arg.flag('All below it too.') },
  strictArgs: true,
  place: atName,
  async plan({ name, recursive }, { host, test }) {
    const would = `${name} would be relabelled`;
    if (!(await exists(host, name)))
      return test ? change({}, () => undefined, { would }) : failed(`${name} does not exist`);
    const wrong = await relabel(host, name, { recursive, dry: true });
    if (isEmpty(wrong)) return unchanged(`SElinux policies are already applied for filespec "${name}"`);
    const apply = async (): Promise<void> => void (await relabel(host, name, { recursive, dry: false }));
    return change(wrong, apply, { would, done: `${name} was relabelled` });
  },
});
