import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../../base/diagnostics/near-name.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { str } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import { arg, type Arg, type ArgShape } from '../../../engine/context/arg.ts';
import { argumentNames, unknownArguments } from '../../../engine/context/bind-args.ts';
import type { StateContext } from '../../../engine/context/define-state.ts';
import { pairsOf } from '../../../engine/context/pairs.ts';

export function pairsArg(doc: string): Arg<[string, Value][]> {
  return arg.custom('a list of one-key mappings', doc, pairsOf).default([]);
}

export interface Flags<Name extends string> {
  /** Qubes' own states pass over an unknown flag without a word, so it is only a warning here. */
  read(context: StateContext): ReadonlySet<Name>;
}

/** The `flags` list of a qvm state. `quiet` and `force-root` ask for what qctl does anyway. */
export function flagsArg<const Name extends string>(
  flags: Readonly<Record<Name, string>>,
  unsupported: readonly string[] = [],
): Arg<Flags<Name>> {
  const names = Object.keys(flags) as Name[];
  const known = [...names, 'quiet', 'force-root'];
  const doc = ['Switches.', ...names.map((name) => `\`${name}\`: ${flags[name]}`), '`quiet` is always so.'].join(' ');
  const parse = (value: Value): Flags<Name> => {
    const given = (Array.isArray(value) ? value : [value]).map(str);
    const refused = given.find((flag) => unsupported.includes(flag));
    if (refused) throw new QctlError(`holds '${refused}', which qctl does not support`);
    return {
      read({ emit, state }) {
        for (const flag of given.filter((name) => !known.includes(name))) {
          const location = state.low.originOf('flags') ?? state.location;
          emit({
            type: 'warning',
            diagnostic: { message: `the flag '${flag}' has no effect`, location, hint: didYouMean(flag, known) },
          });
        }
        return new Set(names.filter((name) => given.includes(name)));
      },
    };
  };
  return arg.custom('a list of strings', doc, parse).default([]);
}

/** For arguments that are nested in a state's own, where the runner does not look. */
export function warnOfUnknownArguments(
  owner: string,
  shape: ArgShape,
  given: PyDict,
  { emit, state }: StateContext,
  isKnown: (name: string) => boolean,
): void {
  for (const name of unknownArguments(shape, given).filter((name) => !isKnown(name))) {
    const [location, hint] = [given.originOf(name) ?? state.location, didYouMean(name, argumentNames(shape))];
    // The ID is given because Qubes' own macro writes these states, and the location is then in the macro.
    const message = `${owner} has no argument '${name}'; it is ignored in '${state.id}'`;
    emit({ type: 'warning', diagnostic: { message, location, hint } });
  }
}
