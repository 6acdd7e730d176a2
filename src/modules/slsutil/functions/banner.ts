import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { justify } from '../../../base/python/strings.ts';
import { wrap } from '../../../base/python/textwrap.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';

export const MAX_BANNER_WIDTH = 10_000;

// Salt's own words, so that a file that Salt wrote does not change.
const TITLE = 'THIS FILE IS MANAGED BY SALT - DO NOT EDIT';
const TEXT =
  'The contents of this file are managed by Salt. Any changes to this file may be overwritten automatically and without warning.';

export const banner = defineFunction({
  effect: 'reads',
  summary: 'Draw a comment box that marks a file as managed.',
  args: {
    width: arg.integer('The width of the box.').default(72),
    commentchar: arg.string('What starts a comment line.').default('#'),
    borderchar: arg.string('The character of the top and bottom lines.').default('#'),
    blockstart: arg.string('A line before the box, such as /*.'),
    blockend: arg.string('A line after the box, such as */.'),
    title: arg.string('The heading, which is centred.').default(TITLE),
    text: arg.string('The words under it.').default(TEXT),
    newline: arg.flag('End with a line break.'),
  },
  run({ width, commentchar, borderchar, blockstart, blockend, title, text, newline }) {
    const [left, right] = [commentchar.trimEnd(), commentchar.trim()];
    const inner = width - left.length - right.length - 2;
    if (inner <= 0 || width > MAX_BANNER_WIDTH) {
      throw new QctlError(`a banner must be from ${width - inner + 1} to ${MAX_BANNER_WIDTH} wide, not ${width}`);
    }
    const border = commentchar + borderchar.slice(0, 1).repeat(inner + 2) + right;
    const spacer = commentchar + ' '.repeat(Math.max(0, width - commentchar.length * 2)) + commentchar;
    const rows = (words: string, side: 'center' | 'left'): string[] =>
      wrap(words, { width: inner, breakWords: true, breakHyphens: true }).map(
        (line) => `${left} ${justify(line, inner, side)} ${right}`,
      );
    const lines = [
      blockstart,
      border,
      spacer,
      ...rows(title, 'center'),
      spacer,
      ...rows(text, 'left'),
      border,
      blockend,
    ];
    return lines.filter((line) => line !== undefined).join('\n') + (newline ? '\n' : '');
  },
});
