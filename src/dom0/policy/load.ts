import { isUtf8 } from 'node:buffer';
import path from 'node:path';
import { QctlError, type Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { compareText } from '../../base/python/text.ts';
import { HostError, type FileInfo, type Host } from '../../engine/host/host.ts';
import { checkService, parseRule, SERVICE_NAME, type PolicyLine, type PolicyRule } from './rule.ts';

export const POLICY_FOLDER = '/etc/qubes/policy.d';
export const RUNTIME_FOLDER = '/run/qubes/policy.d';
export const LEGACY_FOLDER = '/etc/qubes-rpc/policy';
/** An included file counts each time that it is read. */
export const MAX_POLICY_LINES = 200_000;

export const MISSING_INCLUDE = 'the line includes';

/** Something that keeps Qubes from reading the policy. */
export interface PolicyFault extends PolicyLine {
  readonly message: string;
  readonly hint?: string;
}

export interface Policy {
  /** False on a machine that is not Qubes. */
  readonly exists: boolean;
  readonly rules: readonly PolicyRule[];
  /** With one of these, Qubes denies every call. */
  readonly faults: readonly PolicyFault[];
  /** What each file that was read holds. */
  readonly texts: ReadonlyMap<string, string>;
  /** All that was looked for, as named and with links resolved. A change elsewhere cannot alter the policy. */
  readonly paths: ReadonlySet<string>;
}

export const faultDiagnostic = ({ file, line, message, hint }: PolicyFault): Diagnostic => ({
  message,
  hint,
  location: { file, line },
});

/** How a file is read. */
interface PolicyScope {
  /** What a relative path starts from. */
  readonly folder: string;
  /** Set for a file in the format of Qubes 4.0, whose lines leave these two words out. */
  readonly service?: readonly [service: string, argument: string];
  /** The files that are being read, outermost first. */
  readonly chain: readonly string[];
}

/** Python's white space. */
// eslint-disable-next-line no-control-regex
const SPACE = /(?:[^\S\ufeff]|[\x1c-\x1f\x85])+/;
const STOCK_FILE = /\/(80-whonix|85-admin-[\w-]+|9[01]-(admin|default)[\w-]*)\.policy$/;
const DIRECTIVES = new Map([
  ['!include', ['FILE']],
  ['!include-dir', ['FOLDER']],
  ['!include-service', ['SERVICE', 'ARGUMENT', 'FILE']],
  ['!compat-4.0', []],
]);

/** Qubes stops at the first fault. This goes on, so that all are reported, and mending one of two counts as progress. */
class PolicyReader {
  readonly rules: PolicyRule[] = [];
  readonly faults = new Map<string, PolicyFault>();
  readonly texts = new Map<string, string>();
  readonly paths = new Set<string>();
  #lines = 0;

  constructor(private readonly host: Host) {}

  #fault(fault: PolicyFault): void {
    this.faults.set(`${fault.file}:${fault.line}:${fault.message}`, fault);
  }

  async #at(place: PolicyLine, read: () => Promise<void>): Promise<void> {
    try {
      await read();
    } catch (error) {
      // That this user may not read a file says nothing of Qubes, which reads it as root.
      if (!(error instanceof QctlError) || (error instanceof HostError && error.code === 'EACCES')) throw error;
      this.#fault({ ...place, message: error.message, hint: error.hint });
    }
  }

  async kindOf(file: string): Promise<FileInfo['kind'] | undefined> {
    try {
      this.paths.add(path.resolve(file)).add(await this.host.realpath(file));
      return (await this.host.stat(file, { follow: true }))?.kind;
    } catch (error) {
      if (error instanceof HostError && error.code !== 'EACCES') return undefined;
      throw error;
    }
  }

  async #filesIn(folder: string, isWanted: (name: string) => boolean): Promise<string[]> {
    const files: string[] = [];
    for (const name of (await this.host.list(folder)).map((entry) => entry.name).sort(compareText)) {
      if (name.startsWith('.') || !isWanted(name)) continue;
      if ((await this.kindOf(`${folder}/${name}`)) === 'file') files.push(`${folder}/${name}`);
    }
    return files;
  }

  async policyFilesIn(folder: string): Promise<string[]> {
    const files = await this.#filesIn(folder, (name) => name.endsWith('.policy'));
    for (const file of files.filter((each) => !/^[a-z0-9_.-]+$/.test(path.basename(each)))) {
      const hint = "Use only lower-case letters, digits, '_', '.' and '-'.";
      this.#fault({ file, message: 'a policy file cannot have this name', hint });
    }
    return files;
  }

  async #textOf(file: string): Promise<string> {
    if (this.texts.has(file)) return this.texts.get(file)!;
    const bytes = await this.host.read(file);
    const text = bytes.toString();
    if (!isUtf8(bytes)) {
      const line = text.slice(0, text.indexOf('\ufffd')).split('\n').length;
      this.#fault({ file, line, message: 'the file is not in UTF-8', hint: 'Save it as UTF-8.' });
    }
    this.texts.set(file, text);
    return text;
  }

  readFile(file: string, outer: PolicyScope): Promise<void> {
    const scope = { ...outer, chain: [...outer.chain, file] };
    return this.#at({ file }, async () => {
      for (const [index, line] of (await this.#textOf(file)).split(/\r\n?|\n/).entries()) {
        if (++this.#lines > MAX_POLICY_LINES)
          throw new QctlError(`the policy has more than ${MAX_POLICY_LINES} lines, which is more than qctl reads`);
        const text = line.split(SPACE).filter(Boolean).join(' ');
        const place = { file, line: index + 1, text };
        if (text !== '' && !text.startsWith('#')) await this.#at(place, () => this.#readLine(place, scope));
      }
    });
  }

  async #readLine(place: PolicyLine & { text: string }, scope: PolicyScope): Promise<void> {
    const { service, chain } = scope;
    const text = service
      ? place.text.replaceAll('$include:', '!include ').replaceAll('$', '@').replaceAll(',', ' ')
      : place.text;
    const words = text.split(' ').filter(Boolean);
    if (text.startsWith('!')) return this.#follow(words, scope);
    // The files below include/ are the user's to edit.
    const isStock = chain.length === 1 && STOCK_FILE.test(place.file);
    this.rules.push({ ...place, ...parseRule([...(service ?? []), ...words]), isStock });
  }

  async #follow([directive = '', ...words]: readonly string[], scope: PolicyScope): Promise<void> {
    const known = scope.service ? ['!include'] : [...DIRECTIVES.keys()];
    if (!known.includes(directive)) {
      const hint = didYouMean(directive, known) ?? `This file can have ${known.join(', ')}.`;
      throw new QctlError(`there is no directive '${directive}'`, { hint });
    }
    const wanted = DIRECTIVES.get(directive)!;
    if (words.length !== wanted.length) throw new QctlError(`the line must be '${[directive, ...wanted].join(' ')}'`);
    if (directive === '!compat-4.0') return this.#readLegacy(scope);
    const named = words.at(-1)!.startsWith('/') ? words.at(-1)! : `${scope.folder}/${words.at(-1)}`;
    if (directive === '!include') return this.#include(named, scope);
    if (directive === '!include-service') return this.#include(named, { ...scope, service: [words[0]!, words[1]!] });
    await this.#require(named, 'directory');
    for (const file of await this.policyFilesIn(await this.host.realpath(named))) await this.#include(file, scope);
  }

  async #require(file: string, kind: 'file' | 'directory'): Promise<void> {
    if ((await this.kindOf(file)) === kind) return;
    const hint = 'Whatever a policy file includes must be there first, and stay.';
    throw new QctlError(`${MISSING_INCLUDE} ${file}, but there is no such ${kind}`, { hint });
  }

  async #include(named: string, scope: PolicyScope): Promise<void> {
    if (scope.service) checkService(...scope.service);
    await this.#require(named, 'file');
    const file = await this.host.realpath(named);
    if (scope.chain.includes(file)) throw new QctlError(`${file} includes itself`);
    await this.readFile(file, scope);
  }

  /** Each file is named for its service. One for an argument comes first, and denies what it does not allow. */
  async #readLegacy({ chain }: PolicyScope): Promise<void> {
    await this.#require(LEGACY_FOLDER, 'directory');
    const isRead = (name: string): boolean => SERVICE_NAME.test(name) && !/\.(rpmsave|rpmnew|swp)$/.test(name);
    const found = (await this.#filesIn(LEGACY_FOLDER, isRead)).map((file) => {
      const [, service = '', argument = '*'] = /^([^+]*)(\+.*)?$/.exec(path.basename(file))!;
      return { file, service, argument };
    });
    found.sort((a, b) => compareText(a.service, b.service) || Number(a.argument === '*') - Number(b.argument === '*'));
    for (const { file, service, argument } of found) {
      await this.#include(file, { folder: LEGACY_FOLDER, service: [service, argument], chain });
      for (const target of argument === '*' ? [] : ['@anyvm', '@adminvm'])
        this.rules.push({ file, ...parseRule([service, argument, '@anyvm', target, 'deny']), isStock: false });
    }
  }
}

/** dom0's qrexec policy, read as Qubes reads it. */
export async function loadPolicy(host: Host): Promise<Policy> {
  const reader = new PolicyReader(host);
  const byName = new Map<string, string>();
  let exists = false;
  for (const folder of [POLICY_FOLDER, RUNTIME_FOLDER]) {
    if ((await reader.kindOf(folder)) !== 'directory') continue;
    exists ||= folder === POLICY_FOLDER;
    for (const file of await reader.policyFilesIn(folder)) byName.set(path.basename(file), file);
  }
  for (const [, file] of [...byName].sort(([a], [b]) => compareText(a, b)))
    await reader.readFile(file, { folder: path.dirname(file), chain: [] });
  const { rules, texts, paths } = reader;
  return { exists, rules, texts, paths, faults: [...reader.faults.values()] };
}
