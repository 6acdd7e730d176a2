/** Python's `fnmatch.fnmatchcase`. */
export function fnmatch(_name: string, _glob: string): boolean {
  throw new Error('not built yet');
}
