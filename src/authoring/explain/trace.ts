import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { NO_FILE } from '../../base/merge.ts';
import { equals } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import { itemOrigins, type Origin } from '../../base/python/origin.ts';
import { str } from '../../base/python/repr.ts';
import { PyFloat, type Value } from '../../base/python/value.ts';
import { MASK } from '../../language/secrets/mask.ts';
import { traverse } from '../../language/traverse.ts';
import { nearKey } from '../preview/near-key.ts';
import type { Preview } from '../preview/preview.ts';
import { placeText, type Fact, type Sourced } from './explanation.ts';

export interface Tracing {
  readonly preview: Preview;
  /** The source of a value that no file set. */
  readonly noFile: string;
  /** What to say where a list replaced a list. */
  readonly listAdvice?: string;
}

/** One key on the way to a value. */
interface TracedKey {
  readonly path: readonly string[];
  readonly value: Value;
  readonly origin: Origin | undefined;
}

/** A run masks only long numbers, as a short one is more likely a count. Here a value stands by itself. */
function withoutSecretNumbers(preview: Preview, value: Value): Value {
  const inner = (item: Value): Value => withoutSecretNumbers(preview, item);
  if (Array.isArray(value)) return value.map(inner);
  if (value instanceof PyDict) return new PyDict([...value].map(([key, item]) => [key, inner(item)]));
  const isNumber = typeof value === 'number' || value instanceof PyFloat;
  return isNumber && preview.secrets.mask(str(value)) === MASK ? MASK : value;
}

/** A value as it may be shown. Even one that was overridden is a secret if its key says so. */
function concealed(preview: Preview, path: readonly string[], value: Value): Value {
  preview.learnSecrets(path.reduceRight<Value>((inner, key) => new PyDict([[key, inner]]), value) as PyDict);
  return preview.secrets.maskValue(withoutSecretNumbers(preview, value));
}

const sourceOf = (origin: Origin | undefined, { noFile }: Tracing): string =>
  !origin || origin.file === NO_FILE.file || origin.file === noFile ? noFile : placeText(origin);

/** The keys on the way to `a:b`, unless that is itself a key. */
export const partsOf = (data: PyDict, key: string): string[] => (data.has(key) ? [key] : key.split(':'));

/** In a list, as for `pillar.get`, a part is the key of a mapping among its items, or else an index. */
function originIn(holder: Value, part: string): Origin | undefined {
  if (holder instanceof PyDict) return holder.originOf(holder.has(part) ? part : Number(part));
  if (!Array.isArray(holder)) return undefined;
  const mapping = holder.find((item) => item instanceof PyDict && item.has(part));
  if (mapping) return originIn(mapping, part);
  return /^-?\d+$/.test(part) ? itemOrigins.get(holder)?.at(Number(part)) : undefined;
}

function stepsTo(data: PyDict, parts: readonly string[]): TracedKey[] {
  const steps: TracedKey[] = [];
  for (const [depth, part] of parts.entries()) {
    const above = steps.at(-1);
    const holder = above ? above.value : data;
    const value = traverse(holder, [part]);
    if (value === undefined) break;
    steps.push({ path: parts.slice(0, depth + 1), value, origin: originIn(holder, part) ?? placeOnly(above?.origin) });
  }
  return steps;
}

const placeOnly = (origin: Origin | undefined): Origin | undefined => origin && { ...origin, replaced: undefined };

function itemsOf({ path, value }: TracedKey, tracing: Tracing): Sourced[] | undefined {
  const origins = Array.isArray(value) ? (itemOrigins.get(value) ?? []) : [];
  if (!Array.isArray(value) || new Set(origins.map((origin) => origin?.file)).size < 2) return undefined;
  return value.map((item, index) => ({
    value: concealed(tracing.preview, path, item),
    source: sourceOf(origins[index], tracing),
  }));
}

/** What stood at `path` before the key of `step`, which is that path or lies above it, was replaced. */
function replacedAt(step: TracedKey, path: readonly string[], tracing: Tracing): (Sourced & { key: string })[] {
  return (step.origin?.replaced ?? []).toReversed().flatMap(({ value, origin }) => {
    const old = stepsTo(new PyDict().set('', value, origin), ['', ...path.slice(step.path.length)]);
    const found = old[path.length - step.path.length];
    return found
      ? [
          {
            key: path.join(':'),
            value: concealed(tracing.preview, path, found.value),
            source: sourceOf(found.origin, tracing),
          },
        ]
      : [];
  });
}

/** A fact for a value, and for a mapping one for each value below it. */
function factsOf(step: TracedKey, above: readonly TracedKey[], tracing: Tracing): Fact[] {
  const { path, value, origin } = step;
  const [shown, source] = [concealed(tracing.preview, path, value), sourceOf(origin, tracing)];
  // What is merged twice, as `pillar=` is, does not override itself.
  const overrode = [step, ...above]
    .flatMap((each) => replacedAt(each, path, tracing))
    .filter((old) => old.source !== source || !equals(old.value, shown));
  const listsClash =
    Array.isArray(value) && overrode.some((old) => Array.isArray(old.value) && old.source !== tracing.noFile);
  const fact: Fact = {
    key: path.join(':'),
    value: shown,
    source,
    items: itemsOf(step, tracing),
    overrode,
    notes: listsClash && tracing.listAdvice ? [tracing.listAdvice] : undefined,
  };
  if (!(value instanceof PyDict) || value.size === 0) return [fact];
  const below = [...value].flatMap(([key, item]) =>
    factsOf({ path: [...path, str(key)], value: item, origin: value.originOf(key) ?? placeOnly(origin) }, [], tracing),
  );
  return overrode.length > 0 ? [fact, ...below] : below;
}

/** Where the value at a path comes from. Nothing if there is none. */
export function trace(data: PyDict, parts: readonly string[], tracing: Tracing): Fact[] {
  const steps = stepsTo(data, parts);
  return steps.length < parts.length ? [] : factsOf(steps.at(-1)!, steps.slice(0, -1).toReversed(), tracing);
}

/** The values that a missing path had, until something above it was replaced as a whole. */
export function lostValues(
  data: PyDict,
  parts: readonly string[],
  tracing: Tracing,
): { source: string; message: string }[] {
  const steps = stepsTo(data, parts);
  return (steps.length < parts.length ? steps : []).flatMap((step) =>
    replacedAt(step, parts, tracing).map(({ key, source }) => ({
      source,
      message: `${key} is lost: ${sourceOf(step.origin, tracing)} replaces all of ${step.path.join(':')}`,
    })),
  );
}

export function noSuchKey(message: string, data: PyDict, parts: readonly string[], otherwise?: string): QctlError {
  const near = nearKey(data, parts);
  return new QctlError(message, { hint: near ? `Did you mean '${near.path}'?` : otherwise });
}
