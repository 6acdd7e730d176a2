import { PyDict } from '../../base/python/dict.ts';
import { PyIterator, tryLength } from '../../base/python/iterate.ts';
import { PyFunction, type Value } from '../../base/python/value.ts';
import type { Frame } from './frame.ts';
import { unmarked } from './markup.ts';

// Each way in which a template makes text from text goes through here, so that what it makes of a secret is one.

type AwaitableValue = Value | Promise<Value>;

/** Runs an operation on `inputs`. */
export function derived<T extends AwaitableValue>(
  { render }: Frame,
  inputs: readonly unknown[],
  operation: () => T,
): T {
  const { secrets } = render.options;
  if (!secrets) return operation();
  const made = (value: Value): Value => (inputs.includes(value) ? value : secrets.derive(inputs, value));
  const failed = (error: unknown): never => {
    throw secrets.conceal(inputs, error);
  };
  try {
    const result = operation();
    return (result instanceof Promise ? result.then(made, failed) : made(result)) as T;
  } catch (error) {
    return failed(error);
  }
}

/** Runs a filter, which may give the characters of a text one by one. */
export function filtered(frame: Frame, value: Value, rest: unknown, filter: () => AwaitableValue): AwaitableValue {
  const result = derived(frame, [value, rest], filter);
  if (result instanceof PyIterator || (Array.isArray(result) && result.length === lengthOfText(value)))
    takenApart(frame, value);
  return result;
}

function lengthOfText(value: Value): number | undefined {
  return typeof unmarked(value) === 'string' || value instanceof Uint8Array ? tryLength(value) : undefined;
}

/** Runs a call. Dicts and lists only hand out what they hold, and Salt's functions report for themselves. */
export function called(frame: Frame, callee: Value, args: unknown, call: () => AwaitableValue): AwaitableValue {
  const self = callee instanceof PyFunction ? callee.self : undefined;
  return self === undefined || self instanceof PyDict || Array.isArray(self)
    ? call()
    : derived(frame, [self, args], call);
}

export function takenApart({ render }: Frame, value: Value): void {
  render.options.secrets?.takenApart(unmarked(value));
}

/** A value as the text that `write` makes of it. */
export function written(frame: Frame, value: Value, write: (value: Value) => string): string {
  return typeof value === 'string' ? value : derived(frame, [value], () => write(value));
}

export function joined({ render }: Frame, left: string, right: string): string {
  render.options.secrets?.joined([left, right]);
  return left + right;
}
