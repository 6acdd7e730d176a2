export const WILDCARD = /[*?[]/;

export const isGlob = (text: string): boolean => WILDCARD.test(text);

/** Whether `character` is in the set between a pair of brackets, such as `!a-z_`. */
function inSet(character: string, set: readonly string[]): boolean {
  const negated = set[0] === '!';
  const code = character.codePointAt(0)!;
  for (let i = negated ? 1 : 0; i < set.length; i++) {
    const low = set[i]!.codePointAt(0)!;
    if (set[i + 1] === '-' && i + 2 < set.length) i += 2;
    if (low <= code && code <= set[i]!.codePointAt(0)!) return !negated;
  }
  return negated;
}

/** Where the glob goes on, if its element at `at` matches `character`. */
function matchOne(character: string, glob: readonly string[], at: number): number | undefined {
  const close = glob[at] === '[' ? glob.indexOf(']', at + (glob[at + 1] === '!' ? 3 : 2)) : -1;
  if (close >= 0) return inSet(character, glob.slice(at + 1, close)) ? close + 1 : undefined;
  return glob[at] === '?' || glob[at] === character ? at + 1 : undefined;
}

/** Python's `fnmatch.fnmatchcase`. Only the last star is ever retried, so no glob takes long. */
export function fnmatch(name: string, glob: string): boolean {
  if (!isGlob(glob)) return name === glob;
  // The commonest glob, and that of every default secret.
  if (/^\*[^*?[]+\*$/.test(glob)) return name.includes(glob.slice(1, -1));
  const [text, pattern] = [[...name], [...glob]];
  let star: { text: number; pattern: number } | undefined;
  let [i, j] = [0, 0];
  while (i < text.length) {
    if (pattern[j] === '*') {
      star = { text: i, pattern: ++j };
      continue;
    }
    const next = matchOne(text[i]!, pattern, j);
    if (next !== undefined) [i, j] = [i + 1, next];
    else if (star) [i, j] = [++star.text, star.pattern];
    else return false;
  }
  return pattern.slice(j).every((element) => element === '*');
}
