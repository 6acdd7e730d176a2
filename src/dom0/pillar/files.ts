import { QctlError, type SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { truthy } from '../../base/python/compare.ts';
import { deepCopy } from '../../base/python/data.ts';
import { PyDict } from '../../base/python/dict.ts';
import { itemOrigins } from '../../base/python/origin.ts';
import { repr, str, typeName } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import type { Context } from '../../engine/context/context.ts';
import type { ServedFile } from '../../engine/fileserver/file-server.ts';
import { mergePillars } from '../../engine/sls/merge-pillars.ts';
import { missingSls } from '../../engine/sls/missing.ts';
import { absoluteSls, findSls, matchSls } from '../../engine/sls/names.ts';
import { renderData } from '../../engine/sls/render.ts';
import type { PillarAssignment } from './top.ts';

interface PillarInclude {
  readonly name: string;
  readonly location: SourceLocation | undefined;
  /** Variables for the included file's template. */
  readonly defaults?: PyDict;
  /** A path such as `users:admin` to put its data under. */
  readonly key?: string;
}

function parseInclude(item: Value, location: SourceLocation | undefined): PillarInclude {
  if (typeof item === 'string') return { name: item, location };
  const [[name, options] = [], second] = item instanceof PyDict ? item : [];
  if (typeof name === 'string' && options instanceof PyDict && !second) {
    const [defaults, key] = [options.get('defaults') ?? new PyDict(), options.get('key')];
    if (defaults instanceof PyDict) return { name, location, defaults, key: key && truthy(key) ? str(key) : undefined };
  }
  const hint = "Write '- name', or '- name:' with 'defaults' (a mapping) and 'key' indented below it.";
  throw new QctlError(`cannot include ${repr(item)}`, { location, hint });
}

/** Takes the `include` list out of a file's data. */
function takeIncludes(data: PyDict): PillarInclude[] {
  const [items, location] = [data.get('include'), data.originOf('include')];
  if (items === undefined) return [];
  if (!Array.isArray(items)) throw new QctlError(`'include' must be a list, not ${repr(items)}`, { location });
  data.delete('include');
  return items.map((item, index) => parseInclude(item, itemOrigins.get(items)?.[index] ?? location));
}

function nested(data: PyDict, { key, location }: PillarInclude): PyDict {
  if (key === undefined || data.size === 0) return data;
  return key.split(':').reduceRight((inner, part) => new PyDict().set(part, inner, location), data);
}

/** Renders the pillar files of one environment for one target. */
export class PillarFiles {
  /** Each file's own data, without what it includes: all that a second include of it gives, as in Salt. */
  readonly #rendered = new Map<string, PyDict>();

  constructor(
    private readonly context: Context,
    private readonly saltenv: string,
    private readonly assignments: readonly PillarAssignment[],
  ) {}

  /** The data of each assigned file, in order. */
  async renderAll(): Promise<PyDict[]> {
    const parts: PyDict[] = [];
    const done = new Set<string>();
    for (const { sls: pattern, location } of this.assignments) {
      if (done.has(pattern)) continue;
      done.add(pattern);
      for (const name of await matchSls(this.context, this.saltenv, pattern))
        parts.push(await this.render({ name, location }));
    }
    return parts;
  }

  private async render({ name: sls, location, defaults }: PillarInclude): Promise<PyDict> {
    const { context, saltenv } = this;
    const file = await findSls(context, saltenv, sls);
    if (!file) return this.missing(sls, location);
    const variables = new Map([...(defaults ?? [])].map(([key, value]) => [str(key), deepCopy(value)]));
    const rendered = await renderData({ ...context, saltenv }, file, { sls, variables });
    // Even a value that a later file replaces.
    context.secrets.learn(rendered);
    const own = truthy(rendered) ? rendered : new PyDict();
    if (!(own instanceof PyDict)) {
      throw new QctlError(`the pillar '${sls}' must be a mapping of keys to values, not a ${typeName(own)}`, {
        location: { file: file.source },
        hint: 'Put a colon and a space after each key.',
      });
    }
    this.#rendered.set(sls, own);
    const included: PyDict[] = [];
    // An include with no defaults of its own inherits the latest ones, as in Salt.
    let latest = defaults;
    for (const include of takeIncludes(own)) {
      latest = include.defaults ?? latest;
      for (const name of await this.namesOf(include, sls, file)) {
        const data = this.#rendered.get(name) ?? (await this.render({ ...include, name, defaults: latest }));
        included.push(nested(deepCopy(data), include));
      }
    }
    const includesWin = context.settings.flag('pillar_includes_override_sls');
    return mergePillars(context.settings, includesWin ? [deepCopy(own), ...included] : [...included, deepCopy(own)]);
  }

  private async namesOf({ name, location }: PillarInclude, sls: string, file: ServedFile): Promise<string[]> {
    const absolute = absoluteSls(name, sls, file);
    if (absolute === undefined)
      throw new QctlError(`the include '${name}' climbs above the pillar roots`, { location });
    return matchSls(this.context, this.saltenv, absolute.replaceAll('/', '.'));
  }

  private async missing(sls: string, location: SourceLocation | undefined): Promise<PyDict> {
    const { context, saltenv } = this;
    if (this.assignments.some((assigned) => assigned.ignoreMissing && assigned.sls === sls)) return new PyDict();
    const diagnostic = await missingSls(context, { saltenv, sls, location });
    throw new QctlError(`the pillar is incomplete: ${diagnostic.message}`, diagnostic);
  }
}
