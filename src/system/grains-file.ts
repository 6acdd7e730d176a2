import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { equals } from '../base/python/compare.ts';
import { PyDict } from '../base/python/dict.ts';
import { typeName } from '../base/python/repr.ts';
import type { Value } from '../base/python/value.ts';
import { CONFIG_DIR } from '../base/settings/defaults.ts';
import type { Context } from '../engine/context/context.ts';
import { retryEdit } from '../engine/host/retry-edit.ts';
import { dumpYaml } from '../language/yaml/dump.ts';
import { parseMapping } from '../language/yaml/settings-file.ts';
import { makeFolders } from './files/paths.ts';
import { lookUpPath } from './lookup.ts';

const folderOf = ({ dom0, settings }: Context): string => (dom0 && settings.string('config_dir')) ?? CONFIG_DIR;
const fileOf = (context: Context): string => `${folderOf(context)}/grains`;

async function readGrainsFile(context: Context): Promise<{ bytes: Buffer | null; stored: PyDict }> {
  const [{ host }, file] = [context, fileOf(context)];
  const bytes = (await host.stat(file, { follow: true })) ? await host.read(file) : null;
  return { bytes, stored: bytes ? parseMapping(bytes, file) : new PyDict() };
}

/** Changes this run's grains, and the target's grains file for later runs. */
export async function storeGrains(context: Context, changes: PyDict, removeNone = false): Promise<PyDict> {
  const { host, grains } = context;
  function change(dict: PyDict): PyDict {
    for (const [name, value] of changes) {
      if (value === null && removeNone) dict.delete(name);
      else dict.set(name, value);
    }
    return dict;
  }
  await retryEdit(async () => {
    const { bytes, stored } = await readGrainsFile(context);
    await makeFolders(host, folderOf(context));
    const text = dumpYaml(change(stored), { flow: false });
    await host.write(await host.realpath(fileOf(context)), Buffer.from(text), { basedOn: bytes });
  });
  change(grains);
  return changes;
}

/** Takes in what the grains file holds now. The setting `grains` still wins over it. */
export async function rereadGrains(context: Context): Promise<void> {
  const { stored } = await readGrainsFile(context);
  const configured = context.settings.dict('grains');
  for (const [name, value] of stored) {
    const setIn = configured.originOf(name)?.file;
    if (name !== 'id' && (setIn === undefined || setIn === fileOf(context))) context.grains.set(name, value);
  }
}

export const among = (items: readonly Value[], item: Value): boolean => items.some((other) => equals(item, other));

export const missingFrom = (items: readonly Value[], wanted: Value): Value[] =>
  [wanted].flat().filter((item) => !among(items, item));

/** Where a grain lies, perhaps inside another. */
export class GrainPath {
  readonly #keys: string[];
  readonly value: Value | undefined;

  constructor(
    private readonly context: Context,
    readonly name: string,
    delimiter: string,
  ) {
    this.#keys = name.split(delimiter);
    this.value = lookUpPath(context.grains, name, delimiter);
  }

  /** Its items, of which a missing grain has none. `convert` takes a single value as a list of one. */
  items(convert = false): Value[] {
    const value = this.value ?? [];
    if (Array.isArray(value)) return value;
    if (convert) return [value];
    throw new QctlError(`the grain '${this.name}' is a ${typeName(value)}, not a list`);
  }

  /** As in Salt, only force lets a list or a mapping replace a value, or be replaced. */
  whyNotReplaceable(wanted: Value): string | undefined {
    const isCollection = (value: Value): boolean => Array.isArray(value) || value instanceof PyDict;
    if (this.value === undefined || this.value === null || ![this.value, wanted].some(isCollection)) return undefined;
    return `The grain '${this.name}' exists, and it or its new value is a list or a mapping. Set force to replace it.`;
  }

  /** Stores the value, and gives the top-level grain that holds it. */
  store(value: Value, { destructive = false, force = false } = {}): Promise<PyDict> {
    const within = (holder: Value | undefined, [key, ...rest]: readonly string[]): Value => {
      if (key === undefined) return value;
      if (holder !== undefined && holder !== null && !(holder instanceof PyDict) && !force) {
        throw new QctlError(`cannot put '${this.name}' inside a ${typeName(holder)}`, {
          hint: 'Set force to replace it.',
        });
      }
      const dict = holder instanceof PyDict ? holder.copy() : new PyDict();
      if (rest.length === 0 && value === null && destructive) dict.delete(key);
      else dict.set(key, within(dict.get(key), rest));
      return dict;
    };
    const [top = '', ...below] = this.#keys;
    return storeGrains(this.context, new PyDict([[top, within(this.context.grains.get(top), below)]]), destructive);
  }
}
