import { SPACES } from '../../../base/python/text.ts';
import type { Syntax } from './settings.ts';

export type TagKind = 'raw' | 'comment' | 'block' | 'variable' | 'statementLine' | 'commentLine';

export interface Delimiters {
  /** Finds the next tag. A group is named for its kind, and `sign` is its `-` or `+`. */
  readonly opening: RegExp;
  /** Each takes with it the white space that it strips. */
  readonly closing: Readonly<Record<TagKind, RegExp>>;
}

const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

export function delimitersOf(syntax: Syntax): Delimiters {
  const space = `[${SPACES}]`;
  const [blockStart, blockEnd] = [literal(syntax.block_start_string), literal(syntax.block_end_string)];
  const variableEnd = literal(syntax.variable_end_string);
  const end = (text: string): string => `(?:\\+${text}|-${text}${space}*|${text}${syntax.trim_blocks ? '\\n?' : ''})`;
  const starts: [TagKind, string, string][] = [
    ['variable', '', syntax.variable_start_string],
    ['statementLine', '(?<![^\\n])[ \\t\\v]*', syntax.line_statement_prefix],
    ['commentLine', `(?<![^\\S\\n])[^\\S\\n]*`, syntax.line_comment_prefix],
    ['comment', '', syntax.comment_start_string],
    ['block', '', syntax.block_start_string],
  ];
  const tags = starts
    .filter(([, , text]) => text !== '')
    .sort((a, b) => b[2].length - a[2].length)
    .map(([kind, before, text]) => `(?<${kind}>${before}${literal(text)})`);
  const raw = `(?<raw>${blockStart}(?<rawSign>[-+]?)\\s*raw\\s*(?:-${blockEnd}${space}*|${blockEnd}))`;
  return {
    opening: new RegExp(`${raw}|(?:${tags.join('|')})(?<sign>[-+]?)`, 'g'),
    closing: {
      raw: new RegExp(`${blockStart}(?<sign>[-+]?)\\s*endraw\\s*${end(blockEnd)}`, 'g'),
      comment: new RegExp(end(literal(syntax.comment_end_string)), 'g'),
      commentLine: /(?=\n|$)/g,
      block: new RegExp(end(blockEnd), 'y'),
      variable: new RegExp(`-${variableEnd}${space}*|${variableEnd}`, 'y'),
      statementLine: /\s*(?:\n|$)/y,
    },
  };
}
