import {
  diagnosticsOf,
  QctlError,
  QctlErrors,
  withoutExcerpt,
  type Diagnostic,
} from '../../base/diagnostics/diagnostic.ts';
import { formatLocation } from '../../base/diagnostics/format.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { PyDict } from '../../base/python/dict.ts';
import { itemOrigins, type Origin } from '../../base/python/origin.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { functionOf } from '../../engine/apply/chunk-index.ts';
import type { Chunk } from '../../engine/compile/compile.ts';
import { readDeclarations } from '../../engine/compile/declaration.ts';
import { Problems } from '../../engine/compile/problems.ts';
import { isBookkeeping } from '../../engine/context/runner-args.ts';
import type { Assignment } from '../../engine/top/assignment.ts';
import { lintArguments } from '../lint/arguments.ts';
import { guessNotes } from '../preview/assumptions.ts';
import type { Preview, PreviewTarget } from '../preview/preview.ts';
import { survey, type Survey } from '../preview/survey.ts';
import { ignoredOf, placeText, type Explanation, type Fact } from './explanation.ts';
import { trace } from './trace.ts';

/** Where a key was written, and then each item of its list. */
function originsOf(dict: PyDict, key: Value): (Origin | undefined)[] {
  const value = dict.get(key);
  return [dict.originOf(key), ...((Array.isArray(value) && itemOrigins.get(value)) || [])];
}

/** Each argument as it was written, by its place: the ID that it stands under, and whether that is an extension. */
function writersOf({ high }: Survey): Map<string, { id: string; key: string; extension: boolean }[]> {
  const writers: ReturnType<typeof writersOf> = new Map();
  const extensions = [high.get('__extend__') ?? []].flat().filter((entry) => entry instanceof PyDict);
  for (const data of [high, ...extensions]) {
    for (const { id, states } of readDeclarations(data, new Problems({ emit: () => undefined }))) {
      for (const arg of [...states.values()].flatMap(({ args }) => args)) {
        for (const key of arg.keys()) {
          for (const origin of originsOf(arg, key)) {
            const place = origin ? formatLocation(origin) : '';
            if (!writers.has(place)) writers.set(place, []);
            writers.get(place)!.push({ id, key: str(key), extension: data !== high });
          }
        }
      }
    }
  }
  return writers;
}

/** How an argument came to a state that does not have it in its own declaration. */
function wayOf(
  writers: ReturnType<typeof writersOf>,
  { id }: Chunk,
  key: string,
  origin: Origin | undefined,
): string[] {
  const candidates = (origin && writers.get(formatLocation(origin))) ?? [];
  const writer = candidates.find((candidate) => candidate.id === id) ?? candidates[0];
  if (!origin || !writer || (writer.id === id && !writer.extension)) return [];
  if (writer.key !== key) return [`added by the ${writer.key} of '${writer.id}' in ${placeText(origin)}`];
  return [
    writer.id !== id && !writer.extension ? `taken from '${writer.id}' by use` : `by extend in ${placeText(origin)}`,
  ];
}

function explainChunk(
  preview: Preview,
  target: PreviewTarget,
  found: Survey,
  writers: ReturnType<typeof writersOf>,
  chunk: Chunk,
): Explanation {
  const { low, id, sls = '', saltenv, location } = chunk;
  const keys = low
    .keys()
    .map(str)
    .filter((key) => !isBookkeeping(key) && low.originOf(key));
  const facts = keys.flatMap((key): Fact[] => {
    const notes = [...new Set(originsOf(low, key).flatMap((origin) => wayOf(writers, chunk, key, origin)))];
    return trace(low, [key], { preview, noFile: 'the defaults' }).map((fact) => ({ ...fact, notes }));
  });
  const ignored: Diagnostic[] = [];
  lintArguments(target.context, chunk, (severity, diagnostic) => severity === 'warning' && ignored.push(diagnostic));
  const assumptions = found.renderings.get(sls)?.assumptions ?? [];
  const written = low.originOf('fun') ?? location;
  return {
    subject: `state ${id} of ${saltenv}:${sls}${location ? ` (${placeText(location)})` : ''}`,
    target: target.name,
    facts: [{ key: 'function', value: functionOf(chunk), source: written ? placeText(written) : sls }, ...facts],
    ignored: ignored.map(ignoredOf),
    notes: [
      ...guessNotes(assumptions),
      ...(faultsOf(target, found).length > 0 ? ["Not all states of this run compile: 'qctl lint' says why."] : []),
    ],
  };
}

function faultsOf({ pillarErrors }: PreviewTarget, { renderings, errors }: Survey): Diagnostic[] {
  return [...pillarErrors, ...[...renderings.values()].flatMap((rendering) => rendering.errors), ...errors];
}

export interface PreviewedRun {
  readonly target: PreviewTarget;
  readonly assignments: readonly Assignment[];
  /** Those of the top that gave the assignments. */
  readonly errors?: readonly QctlError[];
}

/** The states with this ID or name: in every run if `inAll`, and otherwise in the first that has one. */
export async function explainState(
  preview: Preview,
  runs: readonly PreviewedRun[],
  id: string,
  inAll: boolean,
  whyMissing?: () => Promise<string | undefined>,
): Promise<Explanation[]> {
  const [explanations, ids, faults] = [[] as Explanation[], new Set<string>(), [] as Diagnostic[]];
  for (const { target, assignments, errors = [] } of runs) {
    const found = await survey(target, assignments);
    const withId = found.chunks.filter((chunk) => chunk.id === id);
    const chunks = withId.length > 0 ? withId : found.chunks.filter(({ name }) => name === id);
    if (chunks.length > 0) {
      const writers = writersOf(found);
      explanations.push(...chunks.map((chunk) => explainChunk(preview, target, found, writers, chunk)));
    }
    if (explanations.length > 0 && !inAll) break;
    for (const chunk of found.chunks) ids.add(chunk.id);
    if (faults.length === 0) faults.push(...errors.flatMap(diagnosticsOf), ...faultsOf(target, found));
  }
  if (explanations.length > 0) return explanations;
  const hint =
    (await whyMissing?.()) ??
    didYouMean(id, ids) ??
    `For a file that no top assigns, name it: qctl explain state ID SLS.`;
  const quiet = faults.map(({ message, location }) => ({
    message,
    location: location && withoutExcerpt(location),
  }));
  throw new QctlErrors([new QctlError(`there is no state with the ID '${id}'`, { hint }), ...quiet]);
}
