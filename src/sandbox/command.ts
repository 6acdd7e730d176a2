/** `qctl sandbox create|exec|destroy ...`, given the words after `sandbox`. Resolves to the exit status. */
export function sandboxCommand(_words: readonly string[]): Promise<number> {
  throw new Error('not built yet');
}
