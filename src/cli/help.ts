import { CALL, COMMANDS, type Command } from './commands.ts';
import { flag, type FlagName } from './flags.ts';

const SANDBOX = {
  usage: 'sandbox create|exec|destroy DIR',
  summary: 'Keep a small Qubes on this machine, to try and test trees.',
};

function flagRow(name: FlagName): string {
  const { short, value, doc } = flag(name);
  return `  ${`${short ? `-${short}, ` : ''}--${name}${value ? `=${value}` : ''}`.padEnd(26)}${doc}`;
}

export function helpFor(command: Command): string {
  const commands = command === CALL ? [CALL, ...COMMANDS.values(), SANDBOX] : [command];
  return [
    'Usage:',
    ...commands.map(({ usage, summary }) => `  qctl ${usage}\n      ${summary}`),
    '',
    'Flags may stand anywhere, and be cut to a unique prefix:',
    ...[...command.flags, 'sandbox' as const, 'help' as const, 'version' as const].map(flagRow),
    '',
  ].join('\n');
}
