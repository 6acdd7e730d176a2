import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { fnmatch } from '../../base/python/fnmatch.ts';
import { compilePattern, type PyPattern } from '../../base/python/regex.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { FileFilter } from './server.ts';

function ignorePatterns(settings: Settings): PyPattern[] {
  try {
    return settings.strings('file_ignore_regex').map((regex) => compilePattern(regex));
  } catch (error) {
    if (!(error instanceof QctlError)) throw error;
    const location = settings.values.originOf('file_ignore_regex');
    throw new QctlError(`file_ignore_regex: ${error.message}`, { location });
  }
}

/** Keeps back what `file_ignore_glob` and `file_ignore_regex` match, by its path below the roots or its whole path. */
export function withoutIgnored(settings: Settings): FileFilter {
  let served: ReturnType<FileFilter['served']> | undefined;
  function prepare(): ReturnType<FileFilter['served']> {
    const globs = settings.strings('file_ignore_glob');
    const patterns = ignorePatterns(settings);
    const ignored = (name: string): boolean =>
      globs.some((glob) => fnmatch(name, glob)) || patterns.some((pattern) => pattern.search(name));
    return (path, { realPath }) => !ignored(path) && !ignored(realPath);
  }
  return { served: () => (served ??= prepare()) };
}
