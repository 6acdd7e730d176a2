import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import { arg, type Arg } from './arg.ts';

export const splitCommas = (text: string): string[] => text.split(',').flatMap((name) => name.trim() || []);

export function commaList(doc: string): Arg<string[] | undefined> {
  return arg.custom('a list, or names with commas between them', doc, (value) => {
    if (value instanceof PyDict) return undefined;
    return Array.isArray(value) ? value.map(str) : splitCommas(str(value));
  });
}
