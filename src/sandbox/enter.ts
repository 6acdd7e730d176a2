/**
 * Runs qctl with these words in the sandbox's dom0, and resolves to its exit status. `runHere` is qctl's own main
 * function, for a sandbox that needs no new process.
 */
export function enterSandbox(
  _folder: string,
  _words: readonly string[],
  _runHere: () => Promise<number>,
): Promise<number> {
  throw new Error('not built yet');
}
