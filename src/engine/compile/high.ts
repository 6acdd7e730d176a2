import type { Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { formatLocation } from '../../base/diagnostics/format.ts';
import { truthy } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import { itemOrigins } from '../../base/python/origin.ts';
import { str, typeName } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import type { Context } from '../context/context.ts';
import type { ServedFile } from '../fileserver/file-server.ts';
import { formulaContext, InputCheck } from '../inputs/formula-context.ts';
import { missingSls } from '../sls/missing.ts';
import { findSls, matchSls } from '../sls/names.ts';
import { renderData } from '../sls/render.ts';
import type { Assignment } from '../top/assignment.ts';
import { keyOf } from './declaration.ts';
import { includeGraphs } from './include-graph.ts';
import { resolveInclude, type SlsInclude } from './include.ts';
import { Problems } from './problems.ts';
import { notCompiled, readSls, type SlsContents } from './sls-file.ts';

/** Salt numbers the states that have no `order` from here. */
const FIRST_ORDER = 10_000;

const slsOf = (body: Value | undefined): string =>
  body instanceof PyDict ? `${str(body.get('__env__') ?? null)}:${str(body.get('__sls__') ?? null)}` : '';

/** Adds to one of the lists `__extend__` and `__exclude__`. */
export function appendSection(high: PyDict, section: string, entries: readonly Value[]): void {
  if (entries.length === 0) return;
  const known = high.get(section);
  if (!Array.isArray(known)) high.set(section, [...entries]);
  else for (const entry of entries) known.push(entry);
}

/** Gathers SLS files into one high data. Each is rendered once, and its includes are ordered before it. */
class Gatherer {
  readonly high = new PyDict();
  readonly files = new Map<string, ServedFile>();
  readonly #seen = new Set<string>();
  readonly #includes = new Map<string, string[]>();
  readonly #inputs: InputCheck;
  #order = FIRST_ORDER;

  constructor(
    private readonly context: Context,
    private readonly environments: readonly string[],
    private readonly problems: Problems,
    private readonly render: typeof renderData,
  ) {
    this.#inputs = new InputCheck(context, (fault) => this.problems.add(fault));
    includeGraphs.set(this.high, this.#includes);
  }

  async gather(wanted: SlsInclude, from?: { includes: string[]; hasStates: boolean }): Promise<void> {
    for (const sls of await matchSls(this.context, wanted.saltenv, wanted.sls)) {
      const key = `${wanted.saltenv}:${sls}`;
      // Salt credits only the first includer, which could leave a file of nothing but includes standing for nothing.
      if (from && !(from.hasStates && this.#seen.has(key))) from.includes.push(sls);
      if (this.#seen.has(key) || this.problems.full) continue;
      this.#seen.add(key);
      const file = await findSls(this.context, wanted.saltenv, sls);
      const reach = from ? (other: string) => `write '- ${other}: ${sls}'` : undefined;
      if (!file) this.problems.add(await missingSls(this.context, { ...wanted, sls }, reach));
      else await this.#add(file, { ...wanted, sls }).catch((error) => this.problems.addThrown(error));
    }
  }

  async #add(file: ServedFile, { saltenv, sls, defaults }: SlsInclude): Promise<void> {
    this.files.set(sls, file);
    if (!(await this.#inputs.passes(saltenv, sls))) return;
    const data = await this.render(await formulaContext(this.context, saltenv, sls), file, {
      sls,
      variables: defaults,
    });
    if (!truthy(data)) return;
    if (!(data instanceof PyDict)) {
      return this.problems.add({
        message: `SLS '${sls}' does not render to a dictionary, but to a ${typeName(data)}`,
        location: (Array.isArray(data) && itemOrigins.get(data)?.[0]) || { file: file.source, line: 1, column: 1 },
        hint: "Each state starts with its ID and a ':', with no '- ' before it.",
        headline: notCompiled({ saltenv, sls }),
      });
    }
    const contents = readSls(data, { saltenv, sls }, this.problems);
    this.#merge(contents);
    const includer = { sls, file, environments: this.environments };
    const from = { includes: [], hasStates: contents.states.size > 0 };
    this.#includes.set(sls, from.includes);
    for (const [index, entry] of contents.includes.entries()) {
      const location = itemOrigins.get(contents.includes)?.[index] ?? data.originOf('include');
      await resolveInclude(this.context, entry, location, includer).then(
        (include) => this.gather(include, from),
        (error) => this.problems.addThrown(error),
      );
    }
    if (this.context.settings.values.get('state_auto_order') !== false) this.#number(contents.states);
  }

  #merge({ states, extensions, excludes }: SlsContents): void {
    const singles = [...extensions].map(([id, body]) => new PyDict().set(id, body, extensions.originOf(id)));
    appendSection(this.high, '__extend__', singles);
    appendSection(this.high, '__exclude__', excludes);
    states.forEach((body, id, origin) => {
      if (this.high.has(id)) this.problems.add(this.#conflict(id, states));
      else this.high.set(id, body, origin);
    });
  }

  #conflict(id: Value, states: PyDict): Diagnostic {
    const [first, second] = [slsOf(this.high.get(id)), slsOf(states.get(id))];
    const origin = this.high.originOf(id);
    const where = origin ? `It is first declared at ${formatLocation(origin)}. ` : '';
    return {
      message: `conflicting IDs: '${str(id)}' is found in SLS '${first}' and in SLS '${second}'`,
      location: states.originOf(id),
      hint: `${where}An ID must be unique in the whole run: rename one, or change the first with 'extend'.`,
      headline: `the ID '${str(id)}' is declared twice`,
    };
  }

  #number(states: PyDict): void {
    states.forEach((body) => {
      (body as PyDict).forEach((args, module) => {
        if (!Array.isArray(args) || str(module).startsWith('_') || args.some((arg) => keyOf(arg) === 'order')) return;
        args.push(new PyDict().set('order', this.#order++));
      });
    });
  }
}

/** As much of the high data as can be had, and the file of each SLS that was found. What fails goes to `problems`. */
export async function gatherHigh(
  context: Context,
  assignments: readonly Assignment[],
  problems: Problems,
  render = renderData,
): Promise<{ high: PyDict; files: ReadonlyMap<string, ServedFile> }> {
  const gatherer = new Gatherer(context, [...new Set(assignments.map(({ saltenv }) => saltenv))], problems, render);
  for (const assignment of assignments) await gatherer.gather(assignment);
  return gatherer;
}

/** Renders the assigned files and all that they include, into Salt's high data. */
export async function renderHigh(context: Context, assignments: readonly Assignment[]): Promise<PyDict> {
  const problems = new Problems(context);
  const { high } = await gatherHigh(context, assignments, problems);
  problems.throwIfAny();
  return high;
}
