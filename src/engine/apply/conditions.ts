import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { truthy } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import { repr, str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { traverse } from '../../language/traverse.ts';
import { callFunction } from '../context/call.ts';
import type { Context } from '../context/context.ts';
import type { RunnerValues } from '../context/runner-args.ts';
import { CommandSetUpError } from '../host/errors.ts';
import { succeeded, type ChunkResult } from './result.ts';
import { fillSlots } from './slots.ts';

/** The arguments of a state that its `onlyif` and `unless` commands run with. */
const SHARED_WITH_COMMANDS = ['cwd', 'runas', 'env', 'prepend_path', 'umask', 'timeout', 'success_retcodes', 'shell'];

async function commandSucceeds(context: Context, command: string, options = new PyDict()): Promise<boolean> {
  const keywords = options.copy().set('python_shell', true).set('hide_output', true);
  return (await callFunction(context, { fn: 'cmd.retcode', args: [command], keywords })) === 0;
}

async function functionSucceeds(context: Context, entry: PyDict): Promise<boolean> {
  const keywords = (await fillSlots(context, entry)).copy();
  const [fn, args = [], path] = ['fun', 'args', 'get_return'].map((key) => keywords.get(key) ?? undefined);
  for (const key of ['fun', 'args', 'get_return']) keywords.delete(key);
  let exitCode = 0;
  const call = { fn: str(fn ?? null), args: Array.isArray(args) ? args : [args], keywords };
  const returned = await callFunction(context, call, (code) => (exitCode = code));
  return exitCode === 0 && truthy(path === undefined ? returned : traverse(returned, str(path)));
}

function commandOptions(low: PyDict, excluded: readonly string[] = []): PyDict {
  const options = new PyDict([...low].filter(([key]) => SHARED_WITH_COMMANDS.includes(str(key))));
  for (const key of excluded) options.delete(key);
  // On some states, `env` is an old name for `saltenv`.
  if (typeof options.get('env') === 'string') options.delete('env');
  // The `shell` of `user.present` is not meant for running commands.
  if (/\/(nologin|false)$/.test(str(options.get('shell') ?? ''))) options.delete('shell');
  return options;
}

/** Whether a condition keeps its state from running. */
async function stops(
  context: Context,
  kind: 'onlyif' | 'unless',
  entries: Value[],
  low: PyDict,
  options: PyDict,
): Promise<boolean> {
  const location = low.originOf(kind);
  let stopping = false;
  for (const entry of entries) {
    if (typeof entry !== 'string' && !(entry instanceof PyDict && entry.has('fun'))) {
      const [message, hint] = [
        `${kind}: ${repr(entry)} is neither a command nor a function`,
        'Put a command in quotes.',
      ];
      // Salt runs the state. That is right only for `onlyif: True`, `unless: False` and an empty entry.
      if (entry !== null && entry !== (kind === 'onlyif')) throw new QctlError(message, { location, hint });
      context.emit({ type: 'warning', diagnostic: { message: `${message}, so the state runs`, location, hint } });
      return false;
    }
    try {
      const holds = await (typeof entry === 'string'
        ? commandSucceeds(context, entry, options)
        : functionSucceeds(context, entry));
      if (!holds) return kind === 'onlyif';
    } catch (error) {
      if (error instanceof QctlError) error.location ??= location;
      if (!(error instanceof CommandSetUpError) || typeof entry !== 'string') throw error;
      // An earlier state may be about to make what is missing.
      if (context.test) return false;
      const hint = 'To run it without the cwd, runas or shell of its state, name that under cmd_opts_exclude.';
      throw new QctlError(`${kind} could not be run: ${error.message}`, { location, hint });
    }
    stopping = kind === 'unless';
  }
  return stopping;
}

/** The result of a state that `onlyif`, `unless` or `creates` keeps from running, or nothing if it may run. */
export async function skippedByCondition(
  context: Context,
  given: RunnerValues,
  low: PyDict,
): Promise<ChunkResult | undefined> {
  const comments: string[] = [];
  let skipped = false;
  for (const kind of ['onlyif', 'unless'] as const) {
    const entries = given[kind];
    if (!entries) continue;
    const stopped = await stops(context, kind, entries, low, commandOptions(low, given.cmd_opts_exclude));
    comments.push(`${kind} condition is ${stopped === (kind === 'unless')}`);
    skipped ||= stopped;
  }
  if (given.creates) {
    const found = await Promise.all(given.creates.map((path) => context.host.stat(path, { follow: true })));
    const exists = Array.isArray(low.get('creates')) ? 'All files in creates exist' : `${given.creates[0]} exists`;
    comments.push(found.every(Boolean) ? exists : 'Creates files not found');
    skipped ||= found.every(Boolean);
  }
  return skipped ? { ...succeeded(comments.join('\n')), skipped: 'condition' } : undefined;
}

/** Lets `check_cmd` decide the result. A change that a dry run has not made cannot be checked. */
export async function checkAfterwards(
  context: Context,
  commands: readonly string[],
  ended: ChunkResult,
): Promise<ChunkResult> {
  if (ended.result === null || commands.length === 0) return ended;
  for (const command of commands) {
    if (await commandSucceeds(context, command)) continue;
    return { ...ended, result: false, comment: 'check_cmd determined the state failed' };
  }
  return { ...ended, result: true, comment: 'check_cmd determined the state succeeded' };
}
