import { CALL, COMMANDS, type Command } from './commands.ts';
import { flag, type FlagName } from './flags.ts';

const SANDBOX = {
  usage: 'sandbox create|exec|destroy DIR',
  summary: 'Keep a small Qubes on this machine, to try and test trees.',
};

export function listedCommands(): Pick<Command, 'usage' | 'summary'>[] {
  return [CALL, ...[...COMMANDS.values()].filter(({ hidden }) => !hidden), SANDBOX];
}

export function flagUsage(name: FlagName): string {
  const { short, value } = flag(name);
  return `${short ? `-${short}, ` : ''}--${name}${value ? `=${value}` : ''}`;
}

export function helpFor(command: Command): string {
  const flagRow = (name: FlagName): string =>
    `  ${flagUsage(name).padEnd(26)}${command.flagDocs?.[name] ?? flag(name).doc}`;
  const commands = command === CALL ? listedCommands() : [command];
  return [
    'Usage:',
    ...commands.map(({ usage, summary }) => `  qctl ${usage}\n      ${summary}`),
    '',
    'Flags may stand anywhere, and be cut to a unique prefix:',
    ...[...command.flags, 'sandbox' as const, 'help' as const, 'version' as const].map(flagRow),
    '',
  ].join('\n');
}
