/** Where each unit lies in the bytes that follow the index. */
export type Ranges = Readonly<Record<string, readonly [offset: number, length: number]>>;

/** Named pieces of text or bytes, of which only those that are asked for are read. */
export interface Archive {
  get(name: string): Buffer | undefined;
}

/** A line of JSON with the ranges, then the units. A `lead` goes before it all, which saves copying twice. */
export function pack(units: Iterable<readonly [string, Buffer]>, lead = ''): Buffer {
  const ranges: Record<string, [number, number]> = {};
  const bodies: Buffer[] = [];
  let offset = 0;
  for (const [name, bytes] of units) {
    ranges[name] = [offset, bytes.length];
    bodies.push(bytes);
    offset += bytes.length;
  }
  return Buffer.concat([Buffer.from(`${lead}${JSON.stringify(ranges)}\n`), ...bodies]);
}

const MAX_INDEX_BYTES = 32 * 1024;

export function unpack(read: (offset: number, length: number) => Buffer): Archive {
  const head = read(0, MAX_INDEX_BYTES);
  const start = head.indexOf('\n') + 1;
  const ranges = JSON.parse(head.toString('latin1', 0, start)) as Ranges;
  return {
    get(name) {
      const range = Object.hasOwn(ranges, name) ? ranges[name] : undefined;
      const bytes = range && read(start + range[0], range[1]);
      return bytes?.length === range?.[1] ? bytes : undefined;
    },
  };
}

// The archive stands in a comment, which nothing in it may end, and Node reads a file of pure ASCII twice as fast.
// So the slash of a comment's end, all that is not ASCII, and this mark itself are written as the mark and four digits.
const MARK = '\x01';

export function toUnit(text: string): Buffer {
  const escape = (character: string): string => MARK + character.charCodeAt(0).toString(16).padStart(4, '0');
  return Buffer.from(text.replace(/(?<=\*)\/|[^\t\n -~]/g, escape), 'latin1');
}

export function textOf(archive: Archive, name: string): string {
  const bytes = archive.get(name);
  if (!bytes) throw new Error(`this copy of qctl is damaged: it lacks ${name}`);
  const unescape = (piece: string): string => String.fromCharCode(parseInt(piece.slice(0, 4), 16)) + piece.slice(4);
  return bytes
    .toString('latin1')
    .split(MARK)
    .reduce((text, piece) => text + unescape(piece));
}
