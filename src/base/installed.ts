import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

/** In a worker, which has no files but those that it was sent. */
declare const sentFiles: ReadonlyMap<string, string> | undefined;

/** A path in `dist`, or wherever that was installed. Code that runs from its source uses the last build. */
export function installedPath(name = ''): string {
  const dist = typeof __dirname === 'string' ? __dirname : fileURLToPath(new URL('../../dist', import.meta.url));
  return path.join(dist, name);
}

export function installedText(name: string): string {
  return typeof sentFiles === 'undefined' ? readFileSync(installedPath(name), 'utf8') : sentFiles.get(name)!;
}

/** The Python files below `targets`, by their paths from there. */
export function installedPython(): string[] {
  const names =
    typeof sentFiles === 'undefined'
      ? readdirSync(installedPath('targets'), { recursive: true, encoding: 'utf8' })
      : [...sentFiles.keys()].map((name) => name.replace('targets/', ''));
  return names.filter((name) => name.endsWith('.py'));
}

export function installedSourceMap(program: string): string | undefined {
  const name = `${program}.map`;
  const isThere = typeof sentFiles === 'undefined' ? existsSync(installedPath(name)) : sentFiles.has(name);
  return isThere ? installedText(name) : undefined;
}

/** The third-party files that a program's text loads. */
export const librariesOf = (program: string): string[] => [...new Set(program.match(/\bvendor\/[\w.-]+\.cjs\b/g))];

/** What a worker gets on its stdin: `start-worker.js`, the entry, then each file's name and text, with zero bytes between. */
export function workerCode(entry: string, withSourceMap: boolean): Buffer {
  const worker = installedText('worker.js');
  const others = [...librariesOf(worker), ...installedPython().map((name) => `targets/${name}`)];
  if (withSourceMap && existsSync(installedPath('worker.js.map'))) others.push('worker.js.map');
  const files = ['worker.js', worker, ...others.flatMap((name) => [name, installedText(name)])];
  return Buffer.from([installedText('start-worker.js'), entry, ...files].join('\0'));
}
