/** Where each unit lies in the bytes that follow the index. */
export type Ranges = Readonly<Record<string, readonly [offset: number, length: number]>>;

/** Named pieces of text or bytes, of which only those that are asked for are read. */
export interface Archive {
  get(name: string): Buffer | undefined;
}

/** A line of JSON with the ranges, then the units. */
export function pack(units: Iterable<readonly [string, Buffer]>): Buffer {
  const ranges: Record<string, [number, number]> = {};
  const bodies: Buffer[] = [];
  let offset = 0;
  for (const [name, bytes] of units) {
    ranges[name] = [offset, bytes.length];
    bodies.push(bytes);
    offset += bytes.length;
  }
  return Buffer.concat([Buffer.from(`${JSON.stringify(ranges)}\n`), ...bodies]);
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

// The archive stands in a comment, which nothing in it may end. So a mark goes between each star and slash,
// and one more where there are marks already: any text comes back as it was, this code included.
const MARK = '\x01';
const COMMENT_END = new RegExp(`\\*(?=${MARK}*/)`, 'g');
const DEFUSED = new RegExp(`\\*${MARK}(?=${MARK}*/)`, 'g');

export const toUnit = (text: string): Buffer => Buffer.from(text.replace(COMMENT_END, `*${MARK}`));

export function textOf(archive: Archive, name: string): string {
  const bytes = archive.get(name);
  if (!bytes) throw new Error(`this copy of qctl is damaged: it lacks ${name}`);
  return bytes.toString().replace(DEFUSED, '*');
}
