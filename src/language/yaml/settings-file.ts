import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { PyDict } from '../../base/python/dict.ts';
import { typeName } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { decodeSource, type Source } from '../../base/source.ts';
import { concealUnparsed } from '../secrets/unparsed.ts';
import { loadYaml } from './load.ts';

export const MAX_SETTINGS_BYTES = 4 * 1024 * 1024;

export function decodeSettings(bytes: Buffer, file: string): Source {
  if (bytes.length > MAX_SETTINGS_BYTES) throw new QctlError(`${file} is larger than ${MAX_SETTINGS_BYTES} bytes`);
  return decodeSource(bytes, file);
}

function load(source: Source): Value {
  try {
    return loadYaml(source);
  } catch (error) {
    throw concealUnparsed(error, source.text);
  }
}

/** A file of settings or grains: plain YAML, with no Jinja. */
export function parseMapping(bytes: Buffer, file: string): PyDict {
  const data = load(decodeSettings(bytes, file)) ?? new PyDict();
  if (data instanceof PyDict) return data;
  throw new QctlError(`this file must hold 'key: value' lines, not a ${typeName(data)}`, {
    location: { file, line: 1 },
    hint: 'Put a colon and a space after each key.',
  });
}
