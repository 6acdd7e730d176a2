import { compileFunction } from 'node:vm';

/** All that came on stdin, as `workerCode` wrote it. */
declare const received: Buffer;

const [, entry, ...pieces] = received.toString().split('\0');
const sentFiles = new Map<string, string>();
while (pieces.length > 0) sentFiles.set(pieces.shift()!, pieces.shift()!);

const modules = new Map<string, { exports: unknown }>();

/** `require`, for files that lie on no disk. */
function load(specifier: string): unknown {
  const filename = specifier.replace(/^\.\//, '');
  const text = sentFiles.get(filename);
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  if (text === undefined) return require(specifier);
  if (!modules.has(filename)) {
    const module = { exports: {} };
    modules.set(filename, module);
    const run = compileFunction(text, ['module', 'exports', 'require', 'sentFiles'], { filename });
    (run as (...given: unknown[]) => void)(module, module.exports, load, sentFiles);
  }
  return modules.get(filename)!.exports;
}

(load('./worker.js') as Record<string, () => void>)[entry!]!();
