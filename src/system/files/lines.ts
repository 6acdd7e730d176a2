/** The lines of a text, each with its ending. */
export const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export const withoutEnding = (line: string): string => line.replace(/\r?\n$/, '');

/** The lines of a text, without their endings. */
export const bareLinesOf = (text: string): string[] => linesOf(text).map(withoutEnding);

export const joinLines = (lines: readonly string[]): string => lines.map((line) => `${line}\n`).join('');

/** The text, ready for another line to follow it. */
export const withLastNewline = (text: string): string => (text === '' || text.endsWith('\n') ? text : `${text}\n`);
