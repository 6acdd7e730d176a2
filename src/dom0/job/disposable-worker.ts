import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import PQueue from 'p-queue';
import { within } from '../../base/async/within.ts';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { shellQuote } from '../../base/python/shlex.ts';
import { MIB } from '../../engine/host/limits.ts';
import type { Program } from '../../protocol/from-worker/program.ts';
import { greetWorker, loaderFor, WorkerEndedError, type Worker } from '../../protocol/from-worker/worker-process.ts';
import { NODE_TRANSFER_SECONDS } from '../../protocol/limits.ts';
import { ownNode, type NodeFiles } from './own-node.ts';

const OLDEST_NODE = 20;
/** Ends a Node that is too old, or lacks ICU's code pages, before it can greet. */
const PROBE = `new TextDecoder("koi8-r"); if (parseInt(process.versions.node) < ${OLDEST_NODE}) process.exit(1);`;

/** A transfer keeps two cores busy. More at once would end no sooner, and keep the first target waiting for the last. */
const transfers = new PQueue({ concurrency: Math.ceil(availableParallelism() / 2) });
/** After this long a transfer goes on beside the next, so that a disposable that hangs holds up no other. */
const TURN_SECONDS = 5;

interface SentFile {
  readonly file: string;
  readonly size: number;
}

/** Each file keeps its path, below a new folder in root's home. That is on disk, where /tmp would cost memory. */
function receiving(sent: readonly SentFile[], { builtins }: NodeFiles): string[] {
  const folders = [...new Set(sent.map(({ file }) => `.${path.dirname(file)}`))];
  return [
    'set -e',
    'cd "$(mktemp -d qctl-node.XXXXXX)"',
    `mkdir -p ${folders.map(shellQuote).join(' ')}`,
    'take() { dd status=none bs=1M iflag=fullblock,count_bytes count="$1" of=".$2"; }',
    ...sent.map(({ file, size }) => `take ${size} ${shellQuote(file)}`),
    'chmod -R u+x .',
    ...builtins.map(shellQuote).map((file) => `[ -e ${file} ] || install -D .${file} ${file}`),
  ];
}

/** Through dom0's own loader, so that none of the qube's libraries or settings is read. */
function starting({ loader, libraryFolders, icuFolder }: NodeFiles): string[] {
  const libraryPath = libraryFolders.map((folder) => `.${folder}`).join(':');
  return [
    ...['env', '-i', 'OPENSSL_CONF=/dev/null', ...(icuFolder ? [`NODE_ICU_DATA=.${icuFolder}`] : [])],
    ...(loader ? [`.${loader}`, '--inhibit-cache', '--library-path', libraryPath] : []),
    `.${process.execPath}`,
  ];
}

async function sendNode({ stdin }: Program, node: NodeFiles, loader: string): Promise<void> {
  const sent = node.files.map((file) => ({ file, size: statSync(file).size }));
  const start = [...starting(node), '-e', loader].map(shellQuote).join(' ');
  const write = promisify<string | Buffer, void>(stdin.write.bind(stdin));
  await write(`${[...receiving(sent, node), `exec ${start}`].join('; ')}\n`);
  // A stream would make a buffer for each piece, and collecting those takes longer than sending them.
  const piece = Buffer.allocUnsafe(MIB);
  for (const { file } of sent) {
    const descriptor = openSync(file, 'r');
    try {
      for (let size; (size = readSync(descriptor, piece)) > 0;) await write(piece.subarray(0, size));
    } finally {
      closeSync(descriptor);
    }
  }
}

async function onItsNode(shell: Program, loader: string): Promise<Worker | undefined> {
  shell.stdin.write(`exec node -e ${shellQuote(`${PROBE} ${loader}`)}; exit\n`);
  try {
    return await greetWorker(shell);
  } catch (error) {
    if (error instanceof WorkerEndedError) return undefined;
    throw error;
  }
}

async function onDom0sNode(openShell: () => Promise<Program>, loader: string): Promise<Worker> {
  const node = await ownNode();
  try {
    const [greeted] = await transfers.add(async () => {
      const shell = await openShell();
      // A disposable that hangs up says why by its status and its stderr.
      const sent = sendNode(shell, node, loader).catch(() => shell.stdin.destroy());
      const greeting = greetWorker(shell, NODE_TRANSFER_SECONDS);
      await within(TURN_SECONDS, Promise.race([sent, greeting]));
      return [greeting] as const;
    });
    return await greeted;
  } catch (error) {
    if (!(error instanceof WorkerEndedError)) throw error;
    throw new QctlError(`dom0's Node did not start in its management disposable: ${error.message}`, error);
  }
}

/**
 * Starts a worker on the disposable's own Node, or else on dom0's. `openShell` calls `qubes.VMShell` there. A script
 * is one line that ends the shell, so that all that follows is input for its commands.
 */
export async function startInDisposable(openShell: () => Promise<Program>, code: Buffer): Promise<Worker> {
  const loader = loaderFor(code);
  const worker = (await onItsNode(await openShell(), loader)) ?? (await onDom0sNode(openShell, loader));
  worker.program.stdin.write(code);
  return worker;
}
