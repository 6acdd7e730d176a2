import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import {
  configuredMode,
  findRule,
  hasLabel,
  persistArg,
  relabel,
  ruleArgs,
  runningMode,
  selinuxBooleans,
  setBoolean,
  switchArg,
} from '../selinux.ts';

const boolean = arg.string("The boolean's name.").required();

export const getenforce = defineFunction({
  effect: 'reads',
  summary: 'The mode of SELinux: `Enforcing`, `Permissive` or `Disabled`.',
  args: {},
  run: (_args, { host }) => runningMode(host),
});

export const getconfig = defineFunction({
  effect: 'reads',
  summary: 'The mode that SELinux gets at boot, or None.',
  args: {},
  run: async (_args, { host }) => (await configuredMode(host)) ?? null,
});

export const list_sebool = defineFunction({
  effect: 'reads',
  summary: 'Each SELinux boolean with its `State`, `Default` and `Description`.',
  args: {},
  run: async (_args, { host }) => Object.fromEntries(await selinuxBooleans(host)),
});

export const getsebool = defineFunction({
  effect: 'reads',
  summary: 'What `selinux.list_sebool` has for one boolean.',
  args: { boolean },
  run: async ({ boolean }, { host }) => (await selinuxBooleans(host)).get(boolean) ?? {},
});

export const setsebool = defineFunction({
  effect: 'changes',
  summary: 'Set an SELinux boolean.',
  args: { boolean, value: switchArg, persist: persistArg },
  run: ({ boolean, value, persist }, { host }) => setBoolean(host, boolean, value, persist).then(() => true),
});

export const fcontext_get_policy = defineFunction({
  effect: 'reads',
  summary: 'The rule for a pattern of paths if it has the given parts, or else None.',
  args: { name: arg.string('The pattern.').required(), ...ruleArgs },
  async run(args, { host }) {
    const rule = await findRule(host, args);
    return rule && hasLabel(rule, args) ? rule : null;
  },
});

export const fcontext_apply_policy = defineFunction({
  effect: 'changes',
  summary: 'Label a path as the rules say.',
  args: { name: arg.string('The path.').required(), recursive: arg.flag('All below it too.') },
  run: async ({ name, recursive }, { host }) => ({
    retcode: 0,
    changes: await relabel(host, name, { recursive, dry: false }),
  }),
});
