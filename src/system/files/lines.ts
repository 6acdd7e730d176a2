/** The lines of a text, each with its ending. */
export const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export const withoutEnding = (line: string): string => line.replace(/\r?\n$/, '');

export const endingOf = (line: string): string => line.slice(withoutEnding(line).length);

/** The lines of a text, without their endings. */
export const bareLinesOf = (text: string): string[] => linesOf(text).map(withoutEnding);
