import { withoutByteOrderMark } from '../../base/source.ts';

const COMMENT = /\s*(?:\{#[-+]?([^]*?)[-+]?#\}|\/\*+([^]*?)\*\/|((?:[ \t]*(?:#|\/\/).*(?:\n|$))+))/y;
/** What is there for a program: a shebang, an editor's modeline, a ruler. */
const NOT_PROSE = /^(!.*|.*\b(vim?|ex):.*|-\*-.*-\*-|[-=#*~_]{3,})$/;
const LICENCE =
  /SPDX-|\bcopyright\b|©|\blicen[cs]ed? (under|:)|\blicen[cs]e:|free software|without (any )?warranty|general public license|permission is hereby granted|all rights reserved|["“']AS IS["”']/i;

function linesOf([, jinja, block, run = '']: RegExpExecArray): string[] {
  if (jinja === undefined) {
    return (
      block?.split('\n').map((line) => line.replace(/^\s*\*? ?/, '')) ??
      run.split('\n').map((line) => line.replace(/^\s*(#+|\/\/) ?/, ''))
    );
  }
  const [first = '', ...rest] = jinja.split('\n');
  const margin = Math.min(...rest.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  return [first.trim(), ...rest.map((line) => line.slice(margin))];
}

/** The comments at the head of a file, as paragraphs, without those that state its licence. */
export function headerOf(file: string): string[] {
  const text = withoutByteOrderMark(file)
    .replace(/\r\n?/g, '\n')
    .replace(/^---\s*$/m, '');
  const comment = new RegExp(COMMENT);
  const lines: string[] = [];
  for (let found = comment.exec(text); found; found = comment.exec(text)) lines.push(...linesOf(found), '');
  const prose = lines.map((line) => (NOT_PROSE.test(line.trim()) ? '' : line.trimEnd()));
  return prose
    .join('\n')
    .replace(/^.*SPDX-.*$/gm, '')
    .split(/\n{2,}/)
    .map((paragraph) => paragraph.replace(/^\n+|\n+$/g, ''))
    .filter((paragraph) => paragraph !== '' && !LICENCE.test(paragraph));
}
