import { readFileSync } from 'node:fs';

/** Programs that the bundle carries as text, to send to another process or to load only when needed. */
export type PartName = 'agent' | 'unpack' | 'worker' | 'view' | 'sandbox' | 'transpiler';

/** The build replaces this module with one that holds the texts. Run from source, they come from the last build. */
export function part(name: PartName): string {
  return readFileSync(new URL(`../../.build/${name}`, import.meta.url), 'utf8');
}
