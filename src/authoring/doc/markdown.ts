/** A code span that stays on its line and in its table cell, or a `<` that would open a tag, with any backslashes. */
const SPAN_OR_TAG = /(?<![`\\])`[^`\n|]+`(?!`)|\\*<(?=[A-Za-z/!?])|\\*`+/g;
const FENCED = /^```\w*\n[^`]*\n```$/;

/** A code span, with a fence longer than any in the text. */
export function code(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const [fence, gap] = ['`'.repeat(longest + 1), longest > 0 ? ' ' : ''];
  return fence + gap + text.replace(/\s*\n\s*/g, ' ') + gap + fence;
}

/** A tree's prose as Markdown in which HTML is only text. A backtick that opens no simple span is text too. */
export function withoutHtml(paragraph: string): string {
  if (FENCED.test(paragraph)) return paragraph;
  return paragraph.replace(SPAN_OR_TAG, (found) => {
    if (found.endsWith('<')) return '&lt;';
    return /^\\*`+$/.test(found) ? found.replaceAll('\\', '').replaceAll('`', '\\`') : found;
  });
}
