import fs from 'node:fs';
import path from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { Schema } from '../../base/untrusted.ts';
import type { RunOptions } from '../run/events.ts';
import { HISTORY_VERSION, historyEntry, PastRun, type EntryOf, type HistoryEntry } from './entries.ts';

export const MAX_RUNS = 200;
export const MAX_HISTORY_BYTES = 32 * 1024 * 1024;

type StoreOptions = Pick<RunOptions, 'site' | 'settings'>;

/** qctl's own folder. Like Salt's folders, it lies below `root_dir`. */
export const stateFolder = ({ site, settings }: StoreOptions): string =>
  site.path(path.resolve('/', settings.string('root_dir') ?? '/', 'var/lib/qctl'));

function ifThere<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    const { code, path: file } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw new QctlError(`cannot read ${file} (${code})`, { hint: code === 'EACCES' ? 'Run qctl as root.' : undefined });
  }
}

/** Nothing for text that was cut off by a kill or a full disk, or that another version wrote. */
function parsed<T>(text: string | undefined, shape: Schema<T>): T | undefined {
  try {
    return text ? shape(JSON.parse(text), 'it') : undefined;
  } catch {
    return undefined;
  }
}

/** The records of runs, a file for each, and beside them small files about single qubes. */
export class HistoryStore {
  readonly folder: string;

  constructor(options: StoreOptions) {
    this.folder = stateFolder(options);
  }

  /** Newest first. */
  ids(): number[] {
    const numbered = this.list('history').flatMap((name) => /^(\d+)\.jsonl$/.exec(name)?.[1] ?? []);
    return numbered.map(Number).sort((a, b) => b - a);
  }

  read(id: number): PastRun | undefined {
    const lines = ifThere(() => fs.readFileSync(this.#fileOf(id), 'utf8'))?.split('\n') ?? [];
    const [begun, ...entries] = lines.flatMap((line) => parsed(line, historyEntry) ?? []);
    return begun?.type === 'begun' ? new PastRun(id, begun, entries) : undefined;
  }

  /** Newest first. Each is read only when it is asked for. */
  *runs(): Generator<PastRun> {
    for (const id of this.ids()) {
      const run = this.read(id);
      if (run) yield run;
    }
  }

  /** Opens a new record, and gives its id. */
  begin(entry: Omit<EntryOf<'begun'>, 'type' | 'version'>): number {
    this.#make('history');
    const text = JSON.stringify({ type: 'begun', version: HISTORY_VERSION, ...entry });
    for (let id = (this.ids()[0] ?? 0) + 1; ; id++) {
      try {
        fs.writeFileSync(this.#fileOf(id), text, { flag: 'wx', mode: 0o600 });
        return id;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
      }
    }
  }

  /** The line break comes first, so that a line which was cut off does not take this one with it. */
  append(id: number, entry: HistoryEntry): void {
    fs.appendFileSync(this.#fileOf(id), `\n${JSON.stringify(entry)}`, { mode: 0o600 });
  }

  /** Removes the oldest records that are beyond the bounds, and gives their number. */
  prune(runs = MAX_RUNS): number {
    let bytes = 0;
    const surplus = this.ids().filter((id, index) => {
      bytes += fs.statSync(this.#fileOf(id), { throwIfNoEntry: false })?.size ?? 0;
      return index >= runs || (index > 0 && bytes > MAX_HISTORY_BYTES);
    });
    for (const id of surplus) fs.rmSync(this.#fileOf(id), { force: true });
    return surplus.length;
  }

  list(kind: string): string[] {
    return ifThere(() => fs.readdirSync(path.join(this.folder, kind))) ?? [];
  }

  /** What is kept of this kind about a qube. */
  load<T>(kind: string, qube: string, shape: Schema<T>): T | undefined {
    const file = path.join(this.folder, kind, `${qube}.json`);
    const text = ifThere(() => fs.statSync(file, { throwIfNoEntry: false }) && fs.readFileSync(file, 'utf8'));
    return parsed(text, (value) =>
      (value as { version: unknown }).version === HISTORY_VERSION ? shape(value, kind) : undefined,
    );
  }

  /** Replaces that whole, or not at all. */
  save(kind: string, qube: string, data: object): void {
    const file = path.join(this.#make(kind), `${qube}.json`);
    const draft = `${file}.${process.pid}`;
    try {
      fs.writeFileSync(draft, JSON.stringify({ version: HISTORY_VERSION, ...data }), { mode: 0o600 });
      fs.renameSync(draft, file);
    } finally {
      fs.rmSync(draft, { force: true });
    }
  }

  remove(kind: string, qube: string): void {
    fs.rmSync(path.join(this.folder, kind, `${qube}.json`), { force: true });
  }

  #fileOf(id: number): string {
    return path.join(this.folder, 'history', `${id}.jsonl`);
  }

  #make(kind: string): string {
    fs.mkdirSync(path.dirname(this.folder), { recursive: true });
    fs.mkdirSync(path.join(this.folder, kind), { recursive: true, mode: 0o700 });
    fs.chmodSync(this.folder, 0o700);
    return path.join(this.folder, kind);
  }
}
