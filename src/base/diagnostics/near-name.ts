const LONGEST_NAME = 200;

/** Edits between two names, where swapping two neighbours counts as one. */
function distance(a: string, b: string): number {
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const replace = previous[j - 1]! + (a[i - 1] === b[j - 1] ? 0 : 1);
      row[j] = Math.min(previous[j]! + 1, row[j - 1]! + 1, replace, swapped ? older[j - 2]! + 1 : Infinity);
    }
    [older, previous] = [previous, row];
  }
  return previous[b.length]!;
}

const folded = (name: string): string => name.toLowerCase().replace(/[-:./]/g, '_');

/** The candidate that `name` is most likely a typo for, if any is close. */
export function nearName(name: string, candidates: Iterable<string>): string | undefined {
  if (name.length > LONGEST_NAME) return undefined;
  let best: string | undefined;
  let least = Math.min(4, Math.max(1, Math.round(name.length / 3.5))) + 1;
  for (const candidate of candidates) {
    if (candidate === name || Math.abs(candidate.length - name.length) >= least) continue;
    const edits = distance(folded(name), folded(candidate));
    if (edits < least && edits < name.length) [best, least] = [candidate, edits];
  }
  return best;
}

export function didYouMean(name: string, candidates: Iterable<string>): string | undefined {
  const near = nearName(name, candidates);
  return near === undefined ? undefined : `Did you mean '${near}'?`;
}
