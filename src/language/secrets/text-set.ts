/** A shorter text counts only where it stands as a word, or it would take every other text apart. */
export const SHORTEST_EMBEDDED = 6;
/** A shorter text counts only where it is a whole line. */
export const SHORTEST_WORD = 3;

const SHORT_LINE = new RegExp(String.raw`^([ \t]*)(\S{1,${SHORTEST_WORD - 1}})[ \t]*$`, 'gm');

export type Span = readonly [start: number, end: number];

const inWord = (text: string, at: number): boolean => /[A-Za-z0-9]/.test(text[at] ?? '');
const beginning = (text: string, at: number): number =>
  (text.charCodeAt(at) << 14) ^ (text.charCodeAt(at + 1) << 7) ^ text.charCodeAt(at + 2);

/** Texts of one line each. However many they are, one pass finds them all in another text. */
export class TextSet {
  readonly #texts = new Set<string>();
  /** The lengths of the texts that begin alike. */
  readonly #lengths = new Map<number, Set<number>>();
  #hasShort = false;

  get size(): number {
    return this.#texts.size;
  }

  has(text: string): boolean {
    return this.#texts.has(text);
  }

  add(text: string): void {
    this.#texts.add(text);
    if (text.length < SHORTEST_WORD) this.#hasShort = true;
    else this.#lengths.set(beginning(text, 0), (this.#lengths.get(beginning(text, 0)) ?? new Set()).add(text.length));
  }

  /** Where the texts stand in `text`, from left to right. They may overlap. */
  find(text: string): Span[] {
    const spans: Span[] = [];
    for (let start = 0; this.#lengths.size > 0 && start + SHORTEST_WORD <= text.length; start++) {
      const lengths = this.#lengths.get(beginning(text, start));
      if (!lengths) continue;
      for (const length of lengths) {
        const end = start + length;
        if (end > text.length || !this.#texts.has(text.slice(start, end))) continue;
        if (length >= SHORTEST_EMBEDDED || !(inWord(text, start - 1) || inWord(text, end))) spans.push([start, end]);
      }
    }
    if (!this.#hasShort) return spans;
    for (const { 1: indent = '', 2: line = '', index } of text.matchAll(SHORT_LINE))
      if (this.#texts.has(line)) spans.push([index + indent.length, index + indent.length + line.length]);
    return spans.sort(([a], [b]) => a - b);
  }

  /** `text` with `filler` in the place of each that is found, or of each run of them. */
  replace(text: string, filler: string): string {
    let [result, done] = ['', 0];
    for (const [start, end] of this.find(text)) {
      if (start > done || done === 0) result += text.slice(done, start) + filler;
      done = Math.max(done, end);
    }
    return result + text.slice(done);
  }
}

/** Finds any stretch of these texts that is long enough to count wherever it stands. */
export function stretchesOf(texts: readonly string[]): TextSet {
  const stretches = new TextSet();
  for (const text of texts)
    for (let end = SHORTEST_EMBEDDED; end <= text.length; end++)
      stretches.add(text.slice(end - SHORTEST_EMBEDDED, end));
  return stretches;
}
