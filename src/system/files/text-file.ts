import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { decodeText, encodeText } from '../../base/python/text.ts';
import type { Attributes, FileInfo, Host } from '../../engine/host/host.ts';
import { PIECE_BYTES } from '../../engine/host/limits.ts';
import { isText } from './describe-change.ts';
import { followLinks } from './paths.ts';
import { assertFitsInMemory } from './payload.ts';
import { attributesOf } from './permissions.ts';

const BOM = '\uFEFF';

/** A file to edit. Its `text` has no BOM and plain newlines, and `encode` puts back what the file had. */
export class TextFile {
  readonly text: string;
  readonly #bom: string;
  readonly #crlf: boolean;

  constructor(
    private readonly host: Host,
    /** Where it really is, with links followed. */
    readonly path: string,
    /** Nothing for a file that is yet to be made. */
    readonly found: FileInfo | undefined,
    readonly bytes: Buffer,
    keepEndings = false,
  ) {
    const whole = decodeText(bytes);
    this.#bom = whole.startsWith(BOM) ? BOM : '';
    this.#crlf = !keepEndings && whole.includes('\r\n') && !/(?<!\r)\n/.test(whole);
    this.text = (this.#crlf ? whole.replaceAll('\r\n', '\n') : whole).slice(this.#bom.length);
  }

  encode(text: string): Buffer {
    if (text === this.text) return this.bytes;
    return this.#bytesOf(this.#bom + text);
  }

  /** With a `backup` suffix, the old contents are kept beside the file. See `retryEdit` for when the file has changed. */
  async save(text: string, backup?: string, attributes?: Attributes): Promise<void> {
    if (backup && this.found) {
      // A backup that is a hard link to the file would change with it.
      const copy = this.path + backup;
      const old = await this.host.stat(copy);
      if (old?.kind === 'file' && old.ctime === this.found.ctime) await this.host.remove(copy);
      await this.host.write(copy, this.bytes, attributesOf(this.found));
    }
    await this.#write(this.encode(text), attributes);
  }

  /** The bytes that adding whole lines adds. */
  appendix(lines: string): Buffer {
    return this.#bytesOf(this.text === '' || this.text.endsWith('\n') ? lines : `\n${lines}`);
  }

  /** Leaves what the file holds by now untouched. */
  async append(lines: string): Promise<void> {
    const added = this.appendix(lines);
    if (this.found && added.length <= PIECE_BYTES) await this.host.append(this.path, added);
    else await this.#write(Buffer.concat([this.bytes, added]));
  }

  #write(bytes: Buffer, attributes?: Attributes): Promise<void> {
    return this.host.write(this.path, bytes, { ...attributes, basedOn: this.found ? this.bytes : null });
  }

  #bytesOf(text: string): Buffer {
    return encodeText(this.#crlf ? text.replace(/\r?\n/g, '\r\n') : text);
  }
}

/** A missing file is read as an empty one. */
export async function readTextFile(host: Host, name: string, keepEndings = false): Promise<TextFile> {
  const { file, found } = await followLinks(host, name, { willRead: true });
  if (found && found.kind !== 'file') throw new QctlError(`${name} is not a regular file`);
  assertFitsInMemory(name, found?.size ?? 0);
  const bytes = found ? (found.content ?? (await host.read(file))) : Buffer.alloc(0);
  if (!isText(bytes)) {
    const isUtf16 = ['fffe', 'feff'].includes(bytes.toString('hex', 0, 2));
    const hint = isUtf16 ? 'It is UTF-16. Convert it to UTF-8, or replace it whole with file.managed.' : undefined;
    throw new QctlError(`Cannot perform string replacements on a binary file: ${name}`, { hint });
  }
  return new TextFile(host, file, found, bytes, keepEndings);
}

export async function readExistingTextFile(host: Host, name: string): Promise<TextFile> {
  const file = await readTextFile(host, name);
  if (!file.found) throw new QctlError(`${name}: file not found`);
  return file;
}
