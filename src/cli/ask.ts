import { createInterface } from 'node:readline/promises';

export const canAsk = (): boolean => process.stdin.isTTY && process.stderr.isTTY;

/** Asks on the terminal. The answer is no unless it is yes, and nothing after Ctrl-C or the end of the input. */
export async function askYesOrNo(question: string): Promise<boolean | undefined> {
  // Ink unrefs stdin when the live view closes, and Node would exit rather than wait for the answer.
  process.stdin.ref();
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string | undefined>((resolve) => {
    terminal.on('SIGINT', () => terminal.close()).on('close', () => resolve(undefined));
    terminal.question(`${question} [y/N] `).then(resolve, () => resolve(undefined));
  });
  terminal.close();
  return answer === undefined ? undefined : /^y(es)?$/i.test(answer.trim());
}
