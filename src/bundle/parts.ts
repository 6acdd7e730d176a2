import { readFileSync } from 'node:fs';

// In dist/qctl.js the launcher stands in for this module. Run from source, the parts come from the last build.

/** Programs that the bundle carries as text, to send to another process or to load only when needed. */
export type PartName = 'agent' | 'unpack' | 'view' | 'sandbox' | 'transpiler';

const built = (name: string): URL => new URL(`../../.build/${name}`, import.meta.url);

export function part(name: PartName): string {
  return readFileSync(built(name), 'utf8');
}

/** Loads a part that is a module. */
export function importPart(name: PartName): Promise<unknown> {
  return import(`data:text/javascript;base64,${readFileSync(built(name), 'base64')}`);
}

/** What a worker is sent on its stdin. */
export function workerCode(): Buffer {
  return readFileSync(built('worker'));
}
