/** Splits `salt://a/b?saltenv=user`. Nothing for any other kind of address. */
export function parseSaltUrl(_url: string, _saltenv: string): { saltenv: string; path: string } | undefined {
  throw new Error('not built yet');
}
