import { compilePattern, escapePattern, RE, type PyPattern } from '../../../base/python/regex.ts';
import { flag, plain, takes, text, type Table } from '../../../base/python/signature.ts';
import { PyTuple } from '../../../base/python/value.ts';
import type { Filter } from './index.ts';

export const REGEX_FLAGS = { ignorecase: flag, multiline: flag };

interface RegexArguments {
  readonly rgx: string;
  readonly ignorecase: boolean;
  readonly multiline: boolean;
}

export function patternOf({ rgx, ignorecase, multiline }: RegexArguments): PyPattern {
  return compilePattern(rgx, (ignorecase ? RE.IGNORECASE : 0) | (multiline ? RE.MULTILINE : 0));
}

function groupsBy(way: 'match' | 'search'): Filter {
  return takes({ rgx: text, ...REGEX_FLAGS }, (value, args) => {
    const match = patternOf(args)[way](text(value));
    return match ? new PyTuple(match.groups.slice(1).map((group) => group ?? null)) : null;
  });
}

export const REGEX_FILTERS: Table<Filter> = {
  regex_escape: plain((value) => escapePattern(text(value))),
  regex_match: groupsBy('match'),
  regex_replace: takes(
    { rgx: text, val: text, ...REGEX_FLAGS },
    (value, args) => patternOf(args).replace(text(value), args.val).text,
  ),
  regex_search: groupsBy('search'),
};
