import fs from 'node:fs';
import path from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { hasPrivateKey, isSwitch, roleOf, secretLines } from '../../base/settings/secret-names.ts';
import { TREE_PILLAR } from '../../dom0/fileserver/for-qubes.ts';
import { DOM0 } from '../../dom0/run/events.ts';
import { document, RawJinja, type Entry, type ExportedScalar } from './yaml.ts';

/** Too broad for masking a whole pillar, but here a false alarm only moves a value. */
const MORE_SECRET_NAMES = ['*_key', '*_pass', '*_pin', '*credential*'];
const PASSWORD_IN_URL = /:\/\/[^\s/:@]*:[^\s/@]+@/;
const KNOWN_TOKEN = /\b(gh[pousr]_|github_pat_|glpat-|xox[abp]-|sk-|tskey-|AKIA)[\w-]{16}/;

/** The files of an exported tree, which are written only once all has been read. */
export class ExportedTree {
  readonly warnings: string[] = [];
  readonly #files = new Map<string, string | Uint8Array>();
  readonly #top = new Map<string, string[]>();
  readonly #secrets = new Map<string, Map<string, string>>();
  readonly #stems = new Map<string, string>();
  readonly #globs: readonly string[];

  constructor(secretNames: readonly string[]) {
    this.#globs = [...secretNames.map((glob) => glob.toLowerCase()), ...MORE_SECRET_NAMES];
  }

  get hasSecrets(): boolean {
    return this.#secrets.size > 0;
  }

  /** What a qube's files are called. In the name of an SLS a dot stands for a folder, and `init` for the folder itself. */
  stemOf(qube: string): string {
    const known = this.#stems.get(qube);
    if (known) return known;
    let stem = qube.replaceAll('.', '_');
    while (stem === 'init' || [...this.#stems.values()].includes(stem)) stem += '_';
    this.#stems.set(qube, stem);
    return stem;
  }

  addFile(name: string, content: string | Uint8Array): void {
    this.#files.set(name, content);
  }

  /** Adds an SLS, and gives it to its target after those so far. */
  addSls(target: string, sls: string, entries: readonly Entry[], comment?: string): void {
    this.addFile(`${sls.replaceAll('.', '/')}.sls`, document(entries, comment));
    this.#top.set(target, [...(this.#top.get(target) ?? []), sls]);
  }

  looksSecret(key: string, text: string): boolean {
    const isSecretKey = (name: string): boolean => roleOf(name, this.#globs) === 'secret';
    const isValue = (value: string): boolean => value.trim() !== '' && !isSwitch(value.trim());
    return (
      (isSecretKey(key) && isValue(text)) ||
      secretLines(text, isSecretKey).some(isValue) ||
      hasPrivateKey(text) ||
      PASSWORD_IN_URL.test(text) ||
      KNOWN_TOKEN.test(text)
    );
  }

  /** Puts a text in one target's pillar, and gives its key below `secrets`. */
  addSecret(target: string, name: string, text: string): string {
    const secrets = this.#secrets.get(target) ?? new Map<string, string>();
    let key = name.replace(/[^\w./-]/g, '_');
    while (secrets.has(key)) key += '_';
    this.#secrets.set(target, secrets.set(key, text));
    return key;
  }

  /** A value for one of dom0's states: the text itself, or where the pillar has it. */
  valueOf(qube: string, key: string, text: string): ExportedScalar {
    if (!this.looksSecret(key, text)) return text;
    return new RawJinja(`pillar['secrets']['${this.addSecret(DOM0, `${qube}/${key}`, text)}'] | yaml_dquote`);
  }

  write(folder: string): void {
    const topOf = (targets: ReadonlyMap<string, string[]>): string => document([['base', targets]]);
    const files = new Map([...this.#files, ['top.sls', topOf(this.#top)]]);
    const pillarTop = new Map<string, string[]>();
    for (const [target, secrets] of this.#secrets) {
      const sls = target === DOM0 ? 'secrets' : `secrets-${this.stemOf(target)}`;
      files.set(`${TREE_PILLAR}/${sls}.sls`, document([['secrets', secrets]]));
      pillarTop.set(target, [sls]);
    }
    if (this.hasSecrets)
      files.set(`${TREE_PILLAR}/top.sls`, topOf(pillarTop)).set('.gitignore', `/${TREE_PILLAR}/secrets*\n`);
    requireEmpty(folder);
    writingTo(folder, () => {
      for (const [name, content] of files) {
        const file = path.join(folder, name);
        fs.mkdirSync(path.dirname(file), { recursive: true });
        fs.writeFileSync(file, content, { flag: 'wx', mode: name.startsWith(`${TREE_PILLAR}/`) ? 0o600 : 0o644 });
      }
    });
  }
}

export function writingTo(folder: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    throw new QctlError(`cannot write the tree in ${folder} (${(error as NodeJS.ErrnoException).code})`);
  }
}

export function requireEmpty(folder: string): void {
  const hint = 'Name a new folder, or an empty one.';
  try {
    if (fs.readdirSync(folder).length === 0) return;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') return;
    throw new QctlError(code === 'ENOTDIR' ? `${folder} is no folder` : `cannot read ${folder} (${code})`, { hint });
  }
  throw new QctlError(`${folder} is not empty`, { hint });
}
