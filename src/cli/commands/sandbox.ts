import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { UsageError } from '../command-line.ts';

const USAGE = `qctl sandbox create DIR [--fleet FILE]      make a small Qubes in DIR
qctl sandbox exec DIR QUBE -- COMMAND...    run a command as root in a qube, or in dom0
qctl sandbox destroy DIR                    end everything in it, and remove DIR
qctl --sandbox DIR ...                      run any qctl command in its dom0`;

const misuse = (message: string, hint = USAGE): UsageError => new UsageError(message, hint);

function oneFolder(action: string, words: readonly string[]): string {
  const flag = words.find((word) => word.startsWith('-'));
  if (flag !== undefined) throw misuse(`sandbox ${action} has no flag ${flag}`);
  if (!words[0] || words.length > 1) throw misuse(`sandbox ${action} takes one folder`);
  return words[0];
}

async function create(given: readonly string[]): Promise<number> {
  const words = given.flatMap((word) => (word.startsWith('--fleet=') ? ['--fleet', word.slice(8)] : word));
  const flag = words.indexOf('--fleet');
  const fleetFile = flag < 0 ? undefined : words.splice(flag, 2)[1];
  if (flag >= 0 && !fleetFile) throw misuse('--fleet needs a file');
  const folder = oneFolder('create', words);
  const { why } = await (await import('../../sandbox/create.ts')).createSandbox(folder, fleetFile);
  const limits = `Its qubes are plain folders, because ${why}: only file, test and qvm states work.\n`;
  process.stdout.write(`Made a sandbox in ${folder}.\n${why === undefined ? '' : limits}`);
  return 0;
}

async function exec([folder, qube, ...rest]: readonly string[]): Promise<number> {
  const command = rest[0] === '--' ? rest.slice(1) : rest;
  if (!folder || !qube || qube === '--' || command.length === 0) {
    throw misuse('sandbox exec takes a folder, a qube and a command');
  }
  return (await import('../../sandbox/exec.ts')).execInSandbox(folder, qube, command);
}

async function destroy(words: readonly string[]): Promise<number> {
  await (await import('../../sandbox/destroy.ts')).destroySandbox(oneFolder('destroy', words));
  return 0;
}

const ACTIONS = new Map(Object.entries({ create, exec, destroy }));

/** `qctl sandbox create|exec|destroy ...`, given the words after `sandbox`. Resolves to the exit status. */
export async function run([name, ...words]: readonly string[]): Promise<number> {
  if ([name, words[0]].some((word) => word === '--help' || word === '-h')) {
    process.stdout.write(`${USAGE}\n`);
    return 0;
  }
  if (name === undefined) throw misuse('sandbox needs create, exec or destroy');
  const action = ACTIONS.get(name);
  if (!action) throw misuse(`sandbox has no command '${name}'`, didYouMean(name, ACTIONS.keys()));
  return action(words);
}
