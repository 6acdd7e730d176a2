/** The comment of qvm.vm has a section for each of its actions, in Qubes' form. */
const HEADING = /^====== \['(\w+)'\] ======\n/m;
const NOT_TRIED = '[SKIP] Skipping due to previous failure!';

export const section = (action: string, comment = NOT_TRIED): string => `====== ['${action}'] ======\n${comment}`;

/** What the comment of a failed state says of the failure: of several sections, the last that was tried. */
export function failureIn(comment: string): string {
  if (comment.search(HEADING) !== 0) return comment;
  const parts = comment.split(HEADING);
  const last = parts.findLastIndex((part, index) => index % 2 === 0 && !part.startsWith(NOT_TRIED));
  return last > 0 ? `${parts[last - 1]}: ${parts[last]?.trimEnd()}` : comment;
}
