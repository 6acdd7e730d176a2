import type { SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { checkTextLength } from '../../base/python/limits.ts';
import { lastAtOrBefore, type Source } from '../../base/source.ts';
import type { Secrets } from '../secrets/secrets.ts';

interface Piece {
  readonly source: Source;
  readonly offset: number;
  /** Whether the piece is a copy of the source's text, rather than the value of an expression there. */
  readonly copied: boolean;
}

/** Rendered text that knows what wrote each piece of it. */
export class Output implements Source {
  text = '';
  readonly #starts = [0];
  readonly #pieces: Piece[];
  #lastLocated = 0;
  /** What has been written on the last line. */
  #line: string[] = [];

  constructor(
    source: Source,
    private readonly secrets?: Secrets,
  ) {
    this.#pieces = [{ source, offset: 0, copied: false }];
  }

  write(text: string, source: Source, offset: number, copied: boolean): void {
    if (text === '') return;
    checkTextLength(this.text.length + text.length);
    this.#starts.push(this.text.length);
    this.#pieces.push({ source, offset, copied });
    this.text += text;
    const lineEnd = text.indexOf('\n');
    this.#line.push(lineEnd < 0 ? text : text.slice(0, lineEnd));
    if (lineEnd < 0) return;
    this.endLine();
    this.#line.push(text.slice(text.lastIndexOf('\n') + 1));
  }

  endLine(): void {
    this.secrets?.joined(this.#line);
    this.#line = [];
  }

  copy(source: Source): void {
    this.write(source.text, source, 0, true);
  }

  /**
   * Writes the value of the expression at `offset`. Where the expression rendered text, as a macro does, and its
   * value has the same lines, as it has after `indent`, each line leads back into that text.
   */
  writeValue(text: string, source: Source, offset: number, rendered?: Source): void {
    if (!rendered) return this.write(text, source, offset, false);
    if (rendered.text === text) return this.copy(rendered);
    const originals = rendered.text.split('\n');
    const lines = originals.length > 1 ? text.split('\n') : [];
    if (lines.length !== originals.length) return this.write(text, source, offset, false);
    let start = 0;
    lines.forEach((line, i) => {
      const original = originals[i]!;
      const added = line.endsWith(original) ? line.length - original.length : line.length;
      this.write(line.slice(0, added), rendered, start, false);
      this.write(line.slice(added) + (i + 1 < lines.length ? '\n' : ''), rendered, start, true);
      start += original.length + 1;
    });
  }

  locate(offset: number): SourceLocation {
    const index = (this.#lastLocated = lastAtOrBefore(this.#starts, offset, this.#lastLocated));
    const piece = this.#pieces[index]!;
    return piece.source.locate(piece.offset + (piece.copied ? offset - this.#starts[index]! : 0));
  }
}
