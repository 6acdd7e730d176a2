import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../../base/diagnostics/near-name.ts';
import { toDict, type Data } from '../../../base/python/data.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { str } from '../../../base/python/repr.ts';
import { diffRequest } from '../../../engine/apply/foresee.ts';
import { applyChunks } from '../../../engine/apply/state-runner.ts';
import { compileHigh, type Chunk } from '../../../engine/compile/compile.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import { commaList } from '../../../engine/context/comma-list.ts';
import type { Context } from '../../../engine/context/context.ts';
import { defineFunction, type FunctionContext } from '../../../engine/context/define-function.ts';
import type { Emit } from '../../../engine/context/events.ts';
import { STATE_FAILED } from '../../../engine/context/state-report.ts';
import { addressOf } from '../../../engine/fileserver/address.ts';
import {
  excludeArg,
  highstateChunks,
  modsArg,
  requestArgs,
  requestContext,
  slsChunks,
  type HighstateOptions,
} from './request.ts';

const runArgs = {
  ...requestArgs,
  sync_mods: arg.value('Has no effect: there are no modules to copy.'),
  state_events: arg.value('Has no effect: there is no Salt master to hear events.'),
  mock: arg.unsupported('Use test=True.'),
};

const applyArgs = {
  ...runArgs,
  exclude: excludeArg,
  diff: arg.boolean('In a dry run, add to each change what `qctl diff` reads, such as the lines of a new file.'),
  whitelist: commaList('Of the SLS files that the tops assign, apply only these.'),
  force: arg.unsupported('A pillar that does not render always stops the run.'),
  cache: arg.unsupported('qctl always renders the states anew.'),
};

/** The states of a run that a template or a state starts are not in the command's report, so they do not count. */
function nested(context: Context): Context {
  const emit: Emit = (event) => {
    if (event.type === 'state-ended') {
      const { id, fn, comment } = event.state;
      context.emit({ type: 'log', level: 'info', message: `${id} (${fn}): ${comment}` });
    } else if (event.type !== 'planned' && event.type !== 'state-started') context.emit(event);
  };
  return { ...context, emit };
}

async function run(
  caller: FunctionContext,
  context: Context,
  chunks: Chunk[],
  wanted?: (chunk: Chunk) => boolean,
): Promise<PyDict> {
  const { results, failed } = await applyChunks(caller.fromCommandLine ? context : nested(context), chunks, wanted);
  // Having nothing to run is a failure for salt-call in dom0, but not for salt-ssh in a qube.
  const idle = results.size === 0;
  if (idle) context.emit({ type: 'warning', diagnostic: { message: `the SLS files hold no state for ${context.id}` } });
  if (failed || (idle && context.dom0)) caller.setExitCode(STATE_FAILED);
  return results;
}

function noStates({ setExitCode }: FunctionContext, comment: string): Data {
  setExitCode(STATE_FAILED);
  return { 'no_|-states_|-states_|-None': { result: false, comment, name: 'No States', changes: {}, __run_num__: 0 } };
}

async function applyStates(
  args: ArgValues<typeof applyArgs> & Pick<HighstateOptions, 'topFiles'> & { mods?: string[] },
  caller: FunctionContext,
): Promise<Data> {
  const context = await requestContext(caller, args);
  if (args.diff) context.memo.of(diffRequest).isAsked = true;
  if (args.mods) return run(caller, context, await slsChunks(context, args.mods, args.exclude));
  const chunks = await highstateChunks(context, args);
  if (!chunks) return noStates(caller, `No Top file or master_tops data matches found for ${context.id}.`);
  return chunks.length === 0 && context.dom0
    ? noStates(caller, 'No states found for this minion')
    : run(caller, context, chunks);
}

export const apply = defineFunction({
  effect: 'states',
  appliesTops: true,
  summary: 'Apply the named SLS files or, with none named, all that the top files assign.',
  args: { mods: modsArg, ...applyArgs },
  positional: 1,
  outputter: 'highstate',
  run: (args, context) => applyStates({ ...args, mods: args.mods?.length ? args.mods : undefined }, context),
});

export const test = defineFunction({
  ...apply,
  summary: 'As `state.apply`, but only report what would change.',
  run: (args, context, extras) => apply.run(args, { ...context, test: true }, extras),
});

export const sls = defineFunction({
  effect: 'states',
  summary: 'Apply the named SLS files.',
  args: { mods: modsArg.required(), ...applyArgs },
  positional: 2,
  outputter: 'highstate',
  run: applyStates,
});

export const highstate = defineFunction({
  effect: 'states',
  appliesTops: true,
  summary: 'Apply all that the top files assign.',
  args: applyArgs,
  positional: 1,
  outputter: 'highstate',
  run: applyStates,
});

export const top = defineFunction({
  effect: 'states',
  summary: 'Apply all that the given top files assign, whether they are enabled or not.',
  args: {
    topfn: arg.strings('A path in the file roots or a salt:// address, or a list of them.').required(),
    ...applyArgs,
  },
  positional: 2,
  outputter: 'highstate',
  run({ topfn, ...args }, caller) {
    const saltenv = args.saltenv ?? caller.saltenv;
    const topFiles = topfn.map((path) => addressOf(path, saltenv));
    return applyStates({ ...args, topFiles }, caller);
  },
});

export const sls_id = defineFunction({
  effect: 'states',
  summary: 'Apply one ID from the named SLS files, with all that it requires.',
  args: { id_: arg.string('The ID.').required(), mods: modsArg.required(), ...runArgs },
  positional: 3,
  outputter: 'highstate',
  async run({ id_, mods, ...args }, caller) {
    const context = await requestContext(caller, args);
    const chunks = await slsChunks(context, mods);
    const ids = chunks.map((chunk) => chunk.id);
    if (ids.includes(id_)) return run(caller, context, chunks, (chunk) => chunk.id === id_);
    const message = `No matches for ID '${id_}' found in SLS '${mods.join(',')}' within saltenv '${context.saltenv}'`;
    throw new QctlError(message, { hint: didYouMean(id_, ids) });
  },
});

function chunkOf(context: Context, fn: string, name: string, given: PyDict): Chunk {
  const [, state, fun] = /^([^.]+)\.(.+)$/.exec(fn) ?? [];
  if (!state || !fun)
    throw new QctlError(`'${fn}' is not the name of a state`, { hint: 'Give one such as file.managed.' });
  const low = new PyDict([...given, ...toDict({ state, fun, name, __id__: name })]);
  return { id: name, name, state, fun, sls: undefined, saltenv: context.saltenv, location: undefined, low };
}

export const single = defineFunction({
  effect: 'states',
  summary: 'Apply one state, given on the command line.',
  args: {
    fun: arg.string('The state, such as `pkg.installed`.').required(),
    name: arg.string('Its name.').required(),
    ...runArgs,
  },
  positional: 3,
  keywords: 'The arguments of the state.',
  outputter: 'highstate',
  async run({ fun, name, ...args }, caller, { keywords }) {
    const context = await requestContext(caller, args);
    return run(caller, context, [chunkOf(context, fun, name, keywords)]);
  },
});

export const high = defineFunction({
  effect: 'states',
  summary: 'Apply states that are given as data, in the form that `state.show_sls` prints.',
  args: { data: arg.dict('The states, by ID.').required(), ...runArgs },
  positional: 2,
  outputter: 'highstate',
  async run({ data, ...args }, caller) {
    const context = await requestContext(caller, args);
    return run(caller, context, compileHigh(context, data));
  },
});

export const low = defineFunction({
  effect: 'states',
  summary: 'Apply one state that is given as data, in the form that `state.show_lowstate` prints.',
  args: { data: arg.dict('The keys `state`, `fun` and `name`, and the arguments.').required(), ...runArgs },
  positional: 1,
  async run({ data, ...args }, caller) {
    const [state, fun, name] = ['state', 'fun', 'name'].map((key) => {
      if (!data.has(key)) throw new QctlError(`state.low: the data has no '${key}'`);
      return str(data.get(key) ?? null);
    });
    const context = await requestContext(caller, args);
    const results = await run(caller, context, [chunkOf(context, `${state}.${fun}`, name!, data)]);
    return results.values()[0] ?? null;
  },
});
