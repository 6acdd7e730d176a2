import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { truthy } from '../../../base/python/compare.ts';
import { toDict } from '../../../base/python/data.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { fnmatch } from '../../../base/python/fnmatch.ts';
import { str } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import { arg, type Arg, type ArgValues } from '../../../engine/context/arg.ts';
import { callFunction } from '../../../engine/context/call.ts';
import { commaList } from '../../../engine/context/comma-list.ts';
import { defineState, type StateContext } from '../../../engine/context/define-state.ts';
import { testArg } from '../../../engine/context/dry-run.ts';
import { change, failed, unchanged, type Changes } from '../../../engine/context/plan.ts';
import { failureOf } from '../../../system/tool.ts';

const MAX_NESTED_RUNS = 8;

const forMaster = (): Arg<Value | undefined> => arg.value('Has no effect without a Salt master.');
const noReturner = (): Arg<undefined> => arg.unsupported('qctl has no returners.', '');

const stateArgs = {
  tgt: commaList(
    'Has no effect: the states run on the target that runs this one. Any other name is a warning.',
  ).required(),
  sls: commaList('The SLS files to apply.'),
  top: arg.string('Apply what this top file assigns.'),
  highstate: arg.flag('Apply all that the tops assign.'),
  test: testArg,
  pillar: arg.dict('Pillar values for these states.'),
  pillarenv: arg.string('Read the pillar from this environment alone. Only in dom0.'),
  exclude: arg.value('SLS files or IDs to leave out, as for `state.apply`.'),
  fail_minions: commaList('Targets on which a failure is no failure of this state.'),
  allow_fail: arg.integer('Above 0, a failure is no failure of this state.').default(0),
  ssh: arg.unsupported('qctl reaches no other machine from a state.'),
  ret: noReturner(),
  ret_config: noReturner(),
  ret_kwargs: noReturner(),
  tgt_type: forMaster(),
  expect_minions: forMaster(),
  concurrent: forMaster(),
  queue: forMaster(),
  timeout: forMaster(),
  batch: forMaster(),
  subset: forMaster(),
  roster: forMaster(),
  orchestration_jid: forMaster(),
};
type StateArgs = ArgValues<typeof stateArgs>;

function runStates(args: StateArgs, context: StateContext): Promise<Value> {
  const { highstate, top, sls, test, pillar, pillarenv, exclude } = args;
  const [fn, first] = highstate ? ['state.highstate'] : top ? ['state.top', top] : ['state.sls', sls];
  const keywords = toDict({ test, pillar, pillarenv, exclude, saltenv: context.state.low.get('saltenv') });
  const saltenv = context.settings.string('saltenv') ?? 'base';
  const inner = { ...context, saltenv, renderDepth: (context.renderDepth ?? 0) + 1 };
  return callFunction(inner, { fn, args: first ? [first] : [], keywords });
}

interface NestedRun {
  readonly failed: boolean;
  readonly changes: Changes;
  readonly comment: string;
  /** The IDs of the states that made changes, or would. */
  readonly pending: readonly string[];
}

async function nestedRun(args: StateArgs, context: StateContext): Promise<NestedRun> {
  const { id } = context;
  let returned: Value = null;
  const error = await failureOf(async () => (returned = await runStates(args, context)));
  const results = [returned as Value].flatMap((all) => (all instanceof PyDict ? all.values() : [])) as PyDict[];
  const failures = results.filter((one) => one.get('result') === false);
  const idOf = (one: PyDict): string => str(one.get('__id__') ?? one.get('name')!);
  const broken = error ? [error] : failures.map((one) => `${idOf(one)}: ${str(one.get('comment')!)}`);
  const pending = results.filter((one) => one.get('result') === null || truthy(one.get('changes'))).map(idOf);
  const reported = broken.length + pending.length > 0;
  const changes = reported ? { out: 'highstate', ret: { [id]: error ? [error] : returned } } : {};
  if (broken.length > 0) {
    const excused = args.allow_fail > 0 || args.fail_minions?.includes(id) === true;
    return { failed: !excused, changes, pending, comment: [`Run failed on ${id}:`, ...broken].join('\n') };
  }
  const comment = `States ran successfully. ${reported ? 'Updating' : 'No changes made to'} ${id}.`;
  return { failed: false, changes, pending, comment };
}

export const state = defineState({
  summary: 'Apply other SLS files, or the tops, as a run of their own on the same target.',
  details: 'They are rendered when this state has its turn, so they see what earlier states have done.',
  args: stateArgs,
  async plan(args, context) {
    const { id, dom0, emit, state } = context;
    if (!args.highstate && !args.top && !args.sls?.length)
      return failed('No highstate or sls specified, no execution made');
    if ((context.renderDepth ?? 0) >= MAX_NESTED_RUNS)
      return failed(`Runs are nested deeper than the limit of ${MAX_NESTED_RUNS}: an SLS file seems to apply itself`);
    if (!dom0 && args.pillarenv !== undefined && args.pillarenv !== context.settings.get('pillarenv'))
      throw new QctlError('in a qube, a state cannot choose another pillarenv', {
        hint: 'Give it on the command line.',
      });
    if ((args.tgt_type ?? 'glob') === 'glob' && !args.tgt.some((glob) => fnmatch(id, glob) || glob === 'localhost')) {
      const message = `salt.state applies its states to ${id}, and not to ${args.tgt.join(', ')}`;
      emit({
        type: 'warning',
        diagnostic: { message, location: state.location, hint: 'Choose qubes with --targets.' },
      });
    }
    if (!context.test && !args.test) return change({}, () => nestedRun(args, context));
    const { changes, comment, pending, ...run } = await nestedRun(args, context);
    if (run.failed) return failed(comment, changes);
    if (pending.length === 0) return unchanged(comment);
    const would = `These states would make changes: ${pending.join(', ')}`;
    return context.test ? change(changes, () => undefined, { would }) : unchanged(would);
  },
});
