import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { toValue } from '../../base/python/data.ts';
import { PyDict } from '../../base/python/dict.ts';
import type { Value } from '../../base/python/value.ts';
import type { ArgShape, ArgValues } from './arg.ts';
import { argumentNames, bindArguments, idleArguments, unknownArguments } from './bind-args.ts';
import type { Catalogue, Context } from './context.ts';
import type { Extras, FunctionDefinition } from './define-function.ts';
import { hasDryRun, isDryRunUnasked, takeDryRun } from './dry-run.ts';
import type { Emit } from './events.ts';

/** A call of an execution function, as on the command line or in a template. */
export interface Call {
  readonly fn: string;
  readonly args: readonly Value[];
  readonly keywords: PyDict;
  readonly fromCommandLine?: boolean;
}

/** The definition, or an error that says why there is none. */
export function lookUp<Definition>(
  catalogue: Catalogue<Definition>,
  kind: 'state' | 'function',
  name: string,
): Definition {
  const found = catalogue.get(name);
  if (found) return found;
  const hint = catalogue.whyMissing?.(name) ?? didYouMean(name, catalogue.names()) ?? `'qctl doc' lists every ${kind}.`;
  throw new QctlError(`the ${kind} '${name}' is not available`, { hint });
}

const positionalNames = ({ args, positional }: FunctionDefinition): string[] => Object.keys(args).slice(0, positional);

/** What a call gives for one argument, by name or by position. */
export function argumentOf(definition: FunctionDefinition, { args, keywords }: Call, name: string): Value | undefined {
  return keywords.has(name) ? keywords.get(name) : args[positionalNames(definition).indexOf(name)];
}

interface BoundCall {
  readonly bound: ArgValues<ArgShape>;
  readonly extras: Extras;
  /** Whether the call asks for a dry run, if it says. */
  readonly wanted: boolean | undefined;
}

/** Checks a call's arguments against the function's, and runs nothing. */
export function bindCall(definition: FunctionDefinition, call: Call): BoundCall {
  const { fn, args } = call;
  const { keywords, test: asked } = takeDryRun(fn, definition, call.keywords);
  const names = positionalNames(definition);
  if (args.length > names.length && !definition.rest) {
    const hint = `Usage: ${[fn, ...names].join(' ')}`;
    throw new QctlError(`${fn} takes at most ${names.length} arguments, but got ${args.length}`, { hint });
  }
  const given = keywords.copy();
  for (const [index, name] of names.slice(0, args.length).entries()) {
    if (given.has(name)) throw new QctlError(`${fn} got two values for '${name}'`);
    given.set(name, args[index] ?? null);
  }
  const unknown = unknownArguments(definition.args, keywords);
  if (unknown[0] !== undefined && !definition.keywords) {
    const known = argumentNames(definition.args);
    const hint = didYouMean(unknown[0], known) ?? `It takes: ${known.join(', ') || 'no named arguments'}.`;
    throw new QctlError(`${fn} has no argument '${unknown[0]}'`, { hint });
  }
  const extras = {
    rest: args.slice(names.length),
    keywords: new PyDict(unknown.map((name) => [name, keywords.get(name) ?? null])),
  };
  const bound = bindArguments(fn, definition.args, given);
  const own = hasDryRun(definition) ? (bound.test as boolean | undefined) : undefined;
  return { bound, extras, wanted: asked === true || (own ?? asked) };
}

export async function callFunction(
  context: Context,
  call: Call,
  setExitCode: (code: number) => void = () => undefined,
): Promise<Value> {
  const { fromCommandLine = false } = call;
  const definition = lookUp(context.functions, 'function', call.fn);
  const { bound, extras, wanted } = bindCall(definition, call);
  for (const diagnostic of idleArguments(call.fn, definition.args, call.keywords))
    context.emit({ type: 'warning', diagnostic });
  const { secrets } = context;
  const inputs = [call.keywords, call.args];
  // Only the command line can call a dry run off. What a template or a state calls stays within it.
  const test = fromCommandLine ? (wanted ?? isDryRunUnasked(context, definition)) : context.test || wanted === true;
  // What the user calls is the answer that was asked for, and the states of a run report for themselves.
  const isStep = !fromCommandLine && definition.effect !== 'states';
  // What a command prints may be made from a secret, which is known only when it has ended.
  const emit: Emit = (event) => {
    if (event.type !== 'output' || !isStep || !secrets.holds(inputs)) context.emit(event);
  };
  try {
    const result = toValue(
      await definition.run(bound, { ...context, emit, setExitCode, fromCommandLine, test }, extras),
    );
    return isStep ? secrets.derive(inputs, result) : result;
  } catch (error) {
    throw secrets.conceal(inputs, error);
  }
}
