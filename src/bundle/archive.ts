/** Where each unit lies in the bytes that follow the index. */
type Ranges = Readonly<Record<string, readonly [offset: number, length: number]>>;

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
  let index: { ranges: Ranges; start: number } | undefined;
  function readIndex(): NonNullable<typeof index> {
    const head = read(0, MAX_INDEX_BYTES);
    const start = head.indexOf('\n') + 1;
    return { ranges: JSON.parse(head.toString('latin1', 0, start)) as Ranges, start };
  }
  return {
    get(name) {
      const { ranges, start } = (index ??= readIndex());
      const range = Object.hasOwn(ranges, name) ? ranges[name] : undefined;
      const bytes = range && read(start + range[0], range[1]);
      return bytes?.length === range?.[1] ? bytes : undefined;
    },
  };
}
