import { describeError } from '../diagnostics/format.ts';
import { printable } from '../diagnostics/printable.ts';

async function main(words: string[]): Promise<number> {
  if (words[0] === 'sandbox') return (await import('../sandbox/command.ts')).sandboxCommand(words.slice(1));
  if (words[0] !== '--sandbox' || words[1] === undefined) return 2;
  return (await import('../sandbox/enter.ts')).enterSandbox(words[1], words.slice(2), () => main(words.slice(2)));
}

main(process.argv.slice(2)).then(
  (status) => (process.exitCode = status),
  (error: unknown) => {
    process.stderr.write(`qctl: ${printable(describeError(error))}\n`);
    process.exitCode = 1;
  },
);
