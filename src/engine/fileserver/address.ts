const SCHEME = 'salt://';

/** Splits `salt://a/b?saltenv=user`. Nothing for any other kind of address. */
export function parseSaltUrl(url: string, saltenv: string): { saltenv: string; path: string } | undefined {
  if (!url.startsWith(SCHEME)) return undefined;
  // Salt drops the older `?env=`, and a leading `|` is its mark for a path that needs no unescaping.
  const [, path = '', key, named] = /^\|?(.*?)(?:\?(saltenv|env)=(.*))?$/s.exec(url.slice(SCHEME.length)) ?? [];
  return { saltenv: key === 'saltenv' && named ? named : saltenv, path: path.replace(/^\/+/, '') };
}

/** A file that is named by its address, or by its path alone. */
export const addressOf = (name: string, saltenv: string): { saltenv: string; path: string } =>
  parseSaltUrl(name, saltenv) ?? { saltenv, path: name };

/** The path without `.` and doubled slashes. Nothing where it is absolute, climbs out or holds a NUL. */
export function pathBelowRoots(path: string): string | undefined {
  if (path.startsWith('/') || path.includes('\0')) return undefined;
  const parts: string[] = [];
  for (const part of path.split('/')) {
    if (part === '..') {
      if (parts.pop() === undefined) return undefined;
    } else if (part !== '' && part !== '.') parts.push(part);
  }
  return parts.join('/');
}
