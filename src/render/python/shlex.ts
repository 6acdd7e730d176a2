/** Python's `shlex.split`. */
export function shellSplit(_text: string): string[] {
  throw new Error('not built yet');
}
/** Python's `shlex.quote`. */
export function shellQuote(_word: string): string {
  throw new Error('not built yet');
}
