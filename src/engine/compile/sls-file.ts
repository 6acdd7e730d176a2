import type { SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { PyDict } from '../../base/python/dict.ts';
import { itemOrigins } from '../../base/python/origin.ts';
import { str, typeName } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import type { Problems } from './problems.ts';

/** What one rendered SLS declares, in the long forms of Salt's high data. */
export interface SlsContents {
  readonly includes: readonly Value[];
  readonly extensions: PyDict;
  readonly excludes: readonly Value[];
  readonly states: PyDict;
}

export interface SlsName {
  readonly saltenv: string;
  readonly sls: string;
}

const SECTIONS = ['include', 'extend', 'exclude'];

/** A copy of a list, with the origins of its items. */
function withItems(list: readonly Value[], added: readonly Value[]): Value[] {
  const copy = list.concat(added);
  itemOrigins.set(copy, itemOrigins.get(list) ?? []);
  return copy;
}

class SlsReader {
  constructor(
    private readonly name: SlsName,
    private readonly problems: Problems,
  ) {}

  read(data: PyDict): SlsContents {
    const [states, extensions] = [new PyDict(), new PyDict()];
    data.forEach((body, id, origin) => SECTIONS.includes(str(id)) || this.#declare(states, id, body, origin));
    const extend = data.has('extend') ? data.get('extend') : new PyDict();
    if (extend instanceof PyDict) extend.forEach((body, id, origin) => this.#declare(extensions, id, body, origin));
    else
      this.#error(
        `'extend' in SLS '${this.name.sls}' is not a dictionary`,
        data.originOf('extend'),
        'Put IDs under it.',
      );
    return { includes: this.#list(data, 'include'), excludes: this.#list(data, 'exclude'), extensions, states };
  }

  #list(data: PyDict, section: string): readonly Value[] {
    const list = data.get(section);
    if (list === undefined || Array.isArray(list)) return list ?? [];
    const hint =
      list === null ? 'It is empty. Write [] or leave it out.' : "Put each entry on its own line, after '- '.";
    this.#error(`'${section}' in SLS '${this.name.sls}' is not formed as a list`, data.originOf(section), hint);
    return [];
  }

  #declare(into: PyDict, id: Value, written: Value, origin: SourceLocation | undefined): void {
    const body = typeof written === 'string' && written.includes('.') ? new PyDict().set(written, [], origin) : written;
    if (!(body instanceof PyDict)) {
      const message = `ID '${str(id)}' in SLS '${this.name.sls}' is not a dictionary, but a ${typeName(body)}`;
      const usage = "Under an ID comes a state such as 'file.managed:', indented and with no '- ' before it.";
      return this.#error(message, origin, didYouMean(str(id), SECTIONS) ?? usage);
    }
    const long = this.#splitFunctions(id, body);
    if (!long.has('__sls__')) long.set('__sls__', this.name.sls);
    if (!long.has('__env__')) long.set('__env__', this.name.saltenv);
    into.set(id, long, origin);
  }

  /** Turns `file.managed: [...]` into `file: [..., managed]`. The lists are copied, since anchors may share them. */
  #splitFunctions(id: Value, body: PyDict): PyDict {
    const long = new PyDict();
    body.forEach((args, key, origin) => {
      const splits = Array.isArray(args) && typeof key === 'string' && !key.startsWith('_');
      const parts = splits ? key.split('.', 2) : [];
      const module = parts[0] ?? key;
      if (long.has(module)) {
        const message = `ID '${str(id)}' in SLS '${this.name.sls}' contains multiple state declarations of the same type`;
        this.#error(message, origin, `An ID can hold one '${str(module)}' state. Give this one its own ID.`);
      }
      long.set(module, splits ? withItems(args, parts.slice(1)) : args, origin);
    });
    return long;
  }

  #error(message: string, location: SourceLocation | undefined, hint: string): void {
    this.problems.add({ message, location, hint, headline: notCompiled(this.name) });
  }
}

export function notCompiled({ saltenv, sls }: Partial<SlsName>): string {
  return `${sls === undefined ? 'the state' : `${saltenv}:${sls}`} did not compile`;
}

export function readSls(data: PyDict, name: SlsName, problems: Problems): SlsContents {
  return new SlsReader(name, problems).read(data);
}
