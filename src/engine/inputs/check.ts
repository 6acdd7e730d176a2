import type { Diagnostic, SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { formatLocation } from '../../base/diagnostics/format.ts';
import { nearName } from '../../base/diagnostics/near-name.ts';
import { NO_FILE } from '../../base/merge.ts';
import { deepCopy } from '../../base/python/data.ts';
import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { describeValue, misfit, typeInWords, type Input } from './input.ts';

/** How far the pillar goes along a key: to `holder`, in which the last of `path` has `value`. None counts as unset. */
interface Reach {
  readonly holder: PyDict;
  readonly path: readonly string[];
  readonly value: Value | undefined;
}

function follow(pillar: PyDict, key: string): Reach {
  const parts = key.split(':');
  for (let [holder, depth] = [pillar, 1]; ; depth++) {
    const value = holder.get(parts[depth - 1]!) ?? undefined;
    if (depth === parts.length || !(value instanceof PyDict)) return { holder, path: parts.slice(0, depth), value };
    holder = value;
  }
}

/** No excerpt: a line of the pillar may hold a secret. */
const setAt = (origin: SourceLocation | undefined): string =>
  !origin || origin.file === NO_FILE.file ? 'by pillar= or by Qubes, not in a file' : `in ${formatLocation(origin)}`;

function howToSet({ key, type }: Input, { holder, path }: Reach): string {
  const near = nearName(path.at(-1)!, holder.keys().map(str));
  if (near === undefined) return `Set '${key}' to ${typeInWords(type)} in a pillar file of this target.`;
  return `The pillar has '${[...path.slice(0, -1), near].join(':')}', set ${setAt(holder.originOf(near))}.`;
}

function problemWith(input: Input, pillar: PyDict): { problem: string; hint: string } | undefined {
  const reach = follow(pillar, input.key);
  const { holder, path, value } = reach;
  const expected = typeInWords(input.type);
  if (value === undefined) {
    if (!input.required) return undefined;
    return { problem: `is required (${expected}), but the pillar does not set it`, hint: howToSet(input, reach) };
  }
  const reached = path.join(':');
  const hint = `'${reached}' is set ${setAt(holder.originOf(path.at(-1)!))}.`;
  if (reached !== input.key) {
    return { problem: `must be ${expected}, but '${reached}' is ${describeValue(value, true)}, not a mapping`, hint };
  }
  const problem = misfit(input, value);
  const wantsQuotes = input.type === 'string' && ['number', 'boolean'].includes(typeof value);
  return problem ? { problem, hint: wantsQuotes ? `${hint} Put the value in quotes.` : hint } : undefined;
}

/** What is wrong with a pillar, each at its input's line. No secret's value is told. */
export function checkInputs(inputs: readonly Input[], pillar: PyDict): Diagnostic[] {
  return inputs.flatMap((input) => {
    const found = problemWith(input, withDefaults(inputs.filter(holds(input)), pillar));
    if (!found) return [];
    const message = `the input '${input.key}' ${found.problem}`;
    return [{ message, location: input.location, hint: found.hint, headline: message }];
  });
}

/** The default of `mail` may supply `mail:port`. */
const holds =
  (inner: Input) =>
  ({ key }: Input): boolean =>
    inner.key.startsWith(`${key}:`);

function withValue(holder: PyDict, [part = '', ...deeper]: readonly string[], input: Input): PyDict {
  const inner = holder.get(part);
  const value =
    deeper.length > 0
      ? withValue(inner instanceof PyDict ? inner : new PyDict(), deeper, input)
      : deepCopy(input.default ?? null);
  return holder.copy().set(part, value, inner instanceof PyDict ? undefined : input.location);
}

/** The pillar with a default for each input that it does not set. The given one is left as it is. */
export function withDefaults(inputs: readonly Input[], pillar: PyDict): PyDict {
  const depth = ({ key }: Input): number => key.split(':').length;
  for (const input of inputs.toSorted((a, b) => depth(a) - depth(b))) {
    if (input.default === undefined || follow(pillar, input.key).value !== undefined) continue;
    pillar = withValue(pillar, input.key.split(':'), input);
  }
  return pillar;
}
