import manifest from '../../package.json' with { type: 'json' };
import { showStacksAt } from '../base/diagnostics/internal-error.ts';
import { didYouMean } from '../base/diagnostics/near-name.ts';
import { parseCommandLine, UsageError, type CommandLine } from './command-line.ts';
import { CALL, COMMANDS, type Command } from './commands.ts';
import { helpFor } from './help.ts';

function commandFor([first]: readonly string[]): Command {
  const command = COMMANDS.get(first ?? '');
  if (command || first === undefined || first.includes('.')) return command ?? CALL;
  const hint = didYouMean(first, [...COMMANDS.keys(), 'sandbox']);
  throw new UsageError(`'${first}' is neither a command nor a function such as state.apply`, hint);
}

function checkFlags(line: CommandLine, command: Command): void {
  const stray = line.flags.find(({ name }) => name !== 'sandbox' && !command.flags.includes(name));
  if (stray) throw new UsageError(`--${stray.name} does not apply to ${line.words[0]}`);
}

function say(text: string): number {
  process.stdout.write(text);
  return 0;
}

const sandboxCommand = async (words: readonly string[]): Promise<number> =>
  (await import('./commands/sandbox.ts')).run(words);

/** Runs one command line, and resolves to the exit status. */
export async function dispatch(argv: readonly string[]): Promise<number> {
  if (argv[0] === 'sandbox') return sandboxCommand(argv.slice(1));
  const line = parseCommandLine(argv);
  showStacksAt(line.value('log-level'));
  if (line.has('version')) return say(`qctl ${manifest.version}\n`);
  const wantsHelp = line.has('help') || line.words[0] === 'help';
  if (wantsHelp && line.words.slice(0, 2).includes('sandbox')) return sandboxCommand(['--help']);
  if (line.words[0] === 'sandbox') {
    throw new UsageError('no flag can stand before sandbox', "Write 'qctl sandbox create|exec|destroy DIR'.");
  }
  if (line.words[0] === 'help') return say(helpFor(commandFor(line.words.slice(1))));
  const command = commandFor(line.words);
  if (line.has('help')) return say(helpFor(command));
  if (line.words.length === 0) throw new UsageError('no function given', "Try 'qctl state.apply', or 'qctl --help'.");

  const sandbox = line.value('sandbox');
  if (sandbox !== undefined && !command.staysOutside) {
    const inside = line.without('sandbox');
    return (await import('../sandbox/enter.ts')).enterSandbox(sandbox, inside, () => dispatch(inside));
  }
  checkFlags(line, command);
  return (await command.load()).run(line);
}
