import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { arg } from '../../engine/context/arg.ts';
import type { Host } from '../../engine/host/host.ts';
import { editConfig, readLines } from '../../system/config-file.ts';

const FIELDS = ['device', 'name', 'fstype', 'opts', 'dump', 'pass_num'] as const;
type FstabField = (typeof FIELDS)[number];

/** `name` is the mount point. */
export type FstabEntry = Readonly<Record<FstabField, string>>;

/** One device of these types may well be mounted in several places. */
const KNOWN_BY_PLACE =
  'none tmpfs sysfs proc fusectl debugfs securityfs devtmpfs cgroup nfs nfs4 glusterfs btrfs'.split(' ');

export const fstabArgs = {
  config: arg.string('The fstab.').default('/etc/fstab'),
  match_on: arg
    .strings(
      `The fields by which an entry is known, of ${FIELDS.join(', ')}. \`auto\` is the mount point, or else the device.`,
    )
    .default('auto'),
  not_change: arg.flag('Leave an entry that is there as it is.'),
};

/** The kernel and fstab write a space in a field as `\040`. */
export const unescapeField = (field: string): string =>
  field.replace(/\\([0-3][0-7]{2})|\\ /g, (_, octal?: string) =>
    octal ? String.fromCharCode(parseInt(octal, 8)) : ' ',
  );

const escapeField = (field: string): string =>
  field.replace(/[ \t\r\n\\]|^#/g, (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`);

export const mountPoint = (name: string): string => unescapeField(name).replace(/(?<=[^/])\/+$/, '');

function parse(line: string): FstabEntry | undefined {
  const fields = line.trim().split(/\s+/).map(unescapeField);
  const [device = '', name = '', fstype, opts = 'defaults', dump = '0', pass_num = '0'] = fields;
  return fstype && !/^\s*#/.test(line) ? { device, name: mountPoint(name), fstype, opts, dump, pass_num } : undefined;
}

function format(entry: FstabEntry): string {
  const empty = FIELDS.find((field) => entry[field] === '');
  if (empty) throw new QctlError(`an entry of the fstab cannot have an empty ${empty}`);
  const [device, name, fstype, opts, dump, pass] = FIELDS.map((field) => escapeField(entry[field]));
  return `${device}\t\t${name}\t${fstype}\t${opts}\t${dump} ${pass}`;
}

/** An fstab. Lines that are not being changed stay as they are. */
export class Fstab {
  readonly #parsed: readonly (FstabEntry | undefined)[];

  private constructor(
    private readonly host: Host,
    private readonly path: string,
    private readonly lines: readonly string[],
  ) {
    this.#parsed = lines.map(parse);
  }

  static async read(host: Host, path: string): Promise<Fstab> {
    return new Fstab(host, path, await readLines(host, path));
  }

  entries(name?: string, device?: string): FstabEntry[] {
    const all = this.#parsed.filter((entry) => entry !== undefined);
    return all.filter((entry) => entry.name === (name ?? entry.name) && entry.device === (device ?? entry.device));
  }

  /** What it takes to have the entry, in Salt's words, and the entry that it would replace. */
  placing(
    entry: FstabEntry,
    { match_on = ['auto'], not_change = false } = {},
  ): { verdict: 'present' | 'new' | 'change'; old?: FstabEntry; write: () => Promise<void> } {
    const sharing = (fields: readonly FstabField[]): FstabEntry[] =>
      this.entries().filter((other) => fields.every((field) => other[field] === entry[field]));
    const [old] = [FIELDS, ...keysFor(entry, match_on)].flatMap(sharing);
    if (old && (not_change || sharing(FIELDS).includes(old)))
      return { verdict: 'present', old, write: () => Promise.resolve() };
    const lines = this.lines.toSpliced(old ? this.#parsed.indexOf(old) : this.lines.length, 1, format(entry));
    return { verdict: old ? 'change' : 'new', old, write: () => editConfig(this.host, this.path, this.lines, lines) };
  }

  async remove(entries: readonly FstabEntry[]): Promise<void> {
    const kept = this.lines.filter((_, at) => !entries.includes(this.#parsed[at]!));
    if (entries.length > 0) await editConfig(this.host, this.path, this.lines, kept);
  }
}

/** The sets of fields by which to look for an earlier entry, best first. */
function keysFor({ name, fstype }: FstabEntry, matchOn: readonly string[]): FstabField[][] {
  if (matchOn.join() === 'auto')
    return !name.startsWith('/') ? [['device']] : KNOWN_BY_PLACE.includes(fstype) ? [['name']] : [['name'], ['device']];
  const fields = FIELDS.filter((field) => matchOn.includes(field));
  if (fields.length > 0 && fields.length === new Set(matchOn).size) return [fields];
  throw new QctlError(`match_on must be auto, or some of ${FIELDS.join(', ')}`);
}
