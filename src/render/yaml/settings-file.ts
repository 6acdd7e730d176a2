import { QctlError } from '../../diagnostics/diagnostic.ts';
import { PyDict } from '../python/dict.ts';
import { typeName } from '../python/repr.ts';
import { decodeSource, type Source } from '../source.ts';
import { loadYaml } from './load.ts';

export const MAX_SETTINGS_BYTES = 4 * 1024 * 1024;

export function decodeSettings(bytes: Buffer, file: string): Source {
  if (bytes.length > MAX_SETTINGS_BYTES) throw new QctlError(`${file} is larger than ${MAX_SETTINGS_BYTES} bytes`);
  return decodeSource(bytes, file);
}

/** A file of settings or grains: plain YAML, with no Jinja. */
export function parseMapping(bytes: Buffer, file: string): PyDict {
  const data = loadYaml(decodeSettings(bytes, file)) ?? new PyDict();
  if (data instanceof PyDict) return data;
  throw new QctlError(`this file must hold 'key: value' lines, not a ${typeName(data)}`, {
    location: { file, line: 1 },
    hint: 'Put a colon and a space after each key.',
  });
}
