import { installedPython, installedText } from '../../base/installed.ts';
import { toValue } from '../../base/python/data.ts';
import { check, parseUntrustedJson, UntrustedError } from '../../base/untrusted.ts';
import type { PythonLoader } from '../../engine/host/python.ts';
import { encodeValue } from '../wire-value.ts';
import { TURN, TURN_LIMITS } from './messages.ts';

const BOOTSTRAP = `import json, sys
texts = json.loads(sys.stdin.buffer.readline())
importer = sys.modules["qctl_importer"] = type(sys)("qctl_importer")
exec(compile(texts["qctl_importer.py"], "<qctl>/qctl_importer.py", "exec"), vars(importer))
print("null", flush=True)
importer.start(texts)`;

/** Unlike the agent, it sees the packages that the target has installed. */
export const LOADER_COMMAND = ['/usr/bin/python3', '-I', '-B', '-X', 'utf8', '-c', BOOTSTRAP] as const;

/** A running `LOADER_COMMAND`. */
export interface LoaderProcess {
  /** Writes a line and reads one, which is cut short if the process ends. */
  exchange(line: Buffer): Promise<Buffer>;
  close(): void;
  /** The error for a process that has broken the rules. */
  distrust(problem: string): Error;
}

const lineOf = (data: unknown): Buffer => Buffer.from(`${JSON.stringify(data)}\n`);

/** Sends the loader its own code, and checks each of its turns. */
export async function attachLoader(process: LoaderProcess): Promise<PythonLoader> {
  const own = installedPython().filter((name) => /^(qctl_|salt\/)/.test(name));
  await process.exchange(lineOf(Object.fromEntries(own.map((name) => [name, installedText(`targets/${name}`)]))));
  return {
    async tell(message) {
      const untrustedLine = await process.exchange(lineOf(encodeValue(toValue(message))));
      if (untrustedLine.at(-1) !== 0x0a) return undefined;
      try {
        return check(parseUntrustedJson(untrustedLine, TURN_LIMITS, "Python's message"), TURN, "Python's message");
      } catch (error) {
        throw error instanceof UntrustedError ? process.distrust(error.message) : error;
      }
    },
    close: () => process.close(),
  };
}
