// What the runner writes into the report of a state run, and dom0 reads from it.

/** The exit status of a run in which a state failed. */
export const STATE_FAILED = 2;

/** Begins the comment of each state that an interrupt or a lost host kept from running. */
export const NOT_RUN = 'not run: ';

/** Begins the comment of a state that did not run because one that it needs failed. */
export const FAILED_REQUISITE = 'One or more requisite failed';

/** The key of a state's result under which a dry run with `diff=True` tells more. */
export const DIFF_KEY = '__diff__';

/** Parts the family, the ID, the name and the function in a state's key. */
export const KEY_SEPARATOR = '_|-';

/** `fn` is such as `file.managed`. */
export function readStateKey(key: string): { id: string; name: string; fn: string } {
  const parts = key.split(KEY_SEPARATOR);
  const fn = `${parts[0]}.${parts.length > 2 ? parts.at(-1) : ''}`;
  return { id: parts[1] ?? '', name: parts.slice(2, -1).join(KEY_SEPARATOR), fn };
}
