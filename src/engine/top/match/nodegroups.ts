import { didYouMean } from '../../../base/diagnostics/near-name.ts';
import type { PyDict } from '../../../base/python/dict.ts';
import { str } from '../../../base/python/repr.ts';
import { BadTarget, OPERATORS } from './logic.ts';

export const wordsOf = (text: string): string[] => text.split(/\s+/).filter(Boolean);

/** Words with no operator, prefix or star are a list of names, or a regular expression where they look like one. */
function asOneWord(words: readonly string[]): string | undefined {
  if (words.some((word) => OPERATORS.has(word) || /\*|^[A-Z]@/.test(word))) return undefined;
  return `${words.some((word) => /[()[\]{}\\?]/.test(word)) ? 'E' : 'L'}@${words.join(',')}`;
}

/** The compound words that a nodegroup stands for, with the groups inside it in parentheses. */
export function expandNodegroup(name: string, nodegroups: PyDict, above: readonly string[] = []): string[] {
  const written = nodegroups.get(name);
  if (written === undefined) {
    const hint = didYouMean(name, nodegroups.keys().map(str)) ?? "Define it under the setting 'nodegroups'.";
    throw new BadTarget(`there is no nodegroup '${name}'`, { hint });
  }
  if (above.includes(name)) throw new BadTarget(`the nodegroup '${name}' includes itself`);
  const words = Array.isArray(written) ? written.map(str) : wordsOf(str(written));
  const oneWord = asOneWord(words);
  if (oneWord !== undefined) return [oneWord];
  if (!words.some((word) => word.startsWith('N@'))) return words;
  const inner = (word: string): string[] => ['(', ...expandNodegroup(word.slice(2), nodegroups, [...above, name]), ')'];
  return ['(', ...words.flatMap((word) => (word.startsWith('N@') ? inner(word) : [word])), ')'];
}
