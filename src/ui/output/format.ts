import { printable } from '../../base/diagnostics/printable.ts';
import { PyDict } from '../../base/python/dict.ts';
import { prettyPrint } from '../../base/python/pprint.ts';
import { repr, str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import type { Settings } from '../../base/settings/settings.ts';
import { dumpYaml } from '../../language/yaml/dump.ts';
import type { Paint } from '../colour.ts';
import { compileErrorLines, highstateLines } from './highstate.ts';
import { jsonDocument } from './json.ts';
import { nestedLines, splitLines } from './nested.ts';
import { profileLines } from './profile.ts';
import { stateResults } from './state-results.ts';

export const FORMATS = [
  'highstate',
  'nested',
  'json',
  'yaml',
  'txt',
  'raw',
  'pprint',
  'newline_values_only',
  'profile',
  'quiet',
] as const;
export type Format = (typeof FORMATS)[number];

export interface OutputOptions {
  readonly settings: Settings;
  readonly indent: number | undefined;
  readonly colour: boolean;
  readonly paint: Paint;
}

/** The formats that print all targets as one document, for a program to read. */
export function isDocument(format: Format): format is 'json' | 'yaml' {
  return format === 'json' || format === 'yaml';
}

export function formatDocument(format: 'json' | 'yaml', targets: PyDict, { indent }: OutputOptions): string {
  const oneLine = indent !== undefined && indent < 0;
  if (format === 'json') return jsonDocument(targets, oneLine ? undefined : (indent ?? 4));
  return printable(dumpYaml(targets, { flow: oneLine, sortKeys: true, indent: oneLine ? undefined : indent }));
}

/** The messages in the value of a target that ended in an error before it had a result. */
export function errorMessages(value: Value, failed: boolean): string[] | undefined {
  return failed && Array.isArray(value) && value.every((item) => typeof item === 'string') ? value : undefined;
}

function bodyLines(format: Format, name: string, value: Value, failed: boolean, options: OutputOptions): string[] {
  const { settings, paint } = options;
  const [states, messages] = [stateResults(value), errorMessages(value, failed)];
  if (format === 'highstate' && states) return highstateLines(name, states, settings, paint);
  if (format === 'profile' && states) return profileLines(states, paint);
  return format !== 'nested' && messages ? compileErrorLines(messages, paint) : nestedLines(value, 4, paint);
}

/** One target's result as text for people. `margin` goes before each line below its name. */
export function formatText(
  format: Format,
  { name, value, failed, margin = '' }: { name: string; value: Value; failed: boolean; margin?: string },
  options: OutputOptions,
): string {
  if (format === 'quiet') return '';
  if (format === 'raw' || format === 'pprint')
    return `${printable((format === 'raw' ? repr : prettyPrint)(new PyDict([[name, value]])))}\n`;
  if (format === 'newline_values_only') return `${printable([value].flat().map(str).join('\n'))}\n`;
  if (format === 'txt')
    return splitLines(str(value))
      .map((line) => `${name}: ${printable(line)}\n`)
      .join('');
  const body = bodyLines(format, name, value, failed, options)
    .map((line) => `${line}\n`)
    .join('');
  return `${options.paint(failed ? 'red' : 'green', `${name}:`)}\n${margin ? body.replace(/^(?=.)/gm, margin) : body}`;
}
