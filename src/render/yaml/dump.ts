import type { Value } from '../python/value.ts';

export interface DumpOptions {
  /** PyYAML's `default_flow_style`: null writes only the innermost collections inline. */
  readonly flow?: boolean | null;
  readonly sortKeys?: boolean;
  readonly indent?: number;
  readonly width?: number;
  readonly allowUnicode?: boolean;
}

/** The text that PyYAML's `safe_dump` writes. */
export function dumpYaml(_value: Value, _options: DumpOptions = {}): string {
  throw new Error('not built yet');
}
