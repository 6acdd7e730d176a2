import { QctlError, type SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { PyDict } from '../../base/python/dict.ts';
import { repr, str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import type { Context } from '../context/context.ts';
import type { ServedFile } from '../fileserver/file-server.ts';
import { absoluteSls, findSls, matchSls } from '../sls/names.ts';
import type { Assignment } from '../top/assignment.ts';
import { notCompiled } from './sls-file.ts';

export interface SlsInclude extends Assignment {
  /** Variables for the included file. */
  readonly defaults?: ReadonlyMap<string, Value>;
}

export interface Includer {
  readonly sls: string;
  readonly file: ServedFile;
  /** The environments that the run's own SLS files come from. */
  readonly environments: readonly string[];
}

/** Stands for whichever of the run's environments has the SLS. */
const ANY_ENVIRONMENT = '_xenv';

/** Reads `name`, `environment: name` or `name: {defaults: ...}`. */
function parseEntry(entry: Value, saltenv: string): Omit<SlsInclude, 'location'> | undefined {
  if (typeof entry === 'string') return { saltenv, sls: entry };
  const [key, value] = (entry instanceof PyDict && entry.size === 1 ? [...entry][0] : undefined) ?? [];
  if (key !== undefined && typeof value === 'string') return { saltenv: str(key), sls: value };
  const defaults = value instanceof PyDict && value.size === 1 ? value.get('defaults') : undefined;
  if (typeof key !== 'string' || !(defaults instanceof PyDict)) return undefined;
  return { saltenv, sls: key, defaults: new Map([...defaults].map(([name, given]) => [str(name), given])) };
}

async function environmentsWith(context: Context, candidates: readonly string[], sls: string): Promise<string[]> {
  const found = [];
  for (const saltenv of candidates) {
    const [first = sls] = await matchSls(context, saltenv, sls);
    if (await findSls(context, saltenv, first)) found.push(saltenv);
  }
  return found;
}

/** What one entry under `include` asks for. */
export async function resolveInclude(
  context: Context,
  entry: Value,
  location: SourceLocation | undefined,
  { sls: from, file, environments }: Includer,
): Promise<SlsInclude> {
  const fail = (problem: string, hint: string): QctlError =>
    new QctlError(`the include ${repr(entry)} in SLS '${from}' ${problem}`, {
      location,
      hint,
      headline: notCompiled({ saltenv: file.saltenv, sls: from }),
    });
  const written = parseEntry(entry, file.saltenv);
  if (!written) throw fail('is not the name of an SLS', "Write '- name', or '- environment: name'.");
  const sls = absoluteSls(written.sls, from, file);
  if (sls === undefined) throw fail('goes beyond the top of the roots', 'One dot is this folder, two its parent.');
  if (written.saltenv !== ANY_ENVIRONMENT) return { ...written, sls, location };

  const found = await environmentsWith(context, environments, sls);
  const [saltenv = file.saltenv, another] = found.includes(file.saltenv) ? [] : found;
  if (another) throw fail(`is in several environments: ${found.join(', ')}`, `Name one, as in '- ${saltenv}: ${sls}'.`);
  return { saltenv, sls, location };
}
