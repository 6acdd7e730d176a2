import type { Settings } from '../config/settings.ts';
import { printable, printableLine } from '../diagnostics/printable.ts';
import type { Input } from '../inputs/input.ts';
import { PyDict } from '../render/python/dict.ts';
import { fnmatch } from '../render/python/fnmatch.ts';
import { sequenceItems } from '../render/python/iterate.ts';
import { dumpJson } from '../render/python/json.ts';
import { repr, str } from '../render/python/repr.ts';
import { traverse } from '../render/python/traverse.ts';
import { PyFloat, type Value } from '../render/python/value.ts';
import { mapText } from '../transport/map-text.ts';

export const MASK = '********';
/** A shorter secret is masked only where it stands as a word of its own, or it would take every text apart. */
export const SHORTEST_EMBEDDED_SECRET = 6;

/** The keys of a state's result, which outputters rely on, whatever somebody has chosen as a password. */
const RESULT_FIELD = /^(name|result|comment|changes|duration|start_time|__\w+__)$/;
const EXCERPT_OF_A_KEY = /^( +\d+ \| [ -]*["']?([^\s"':]+)["']?:) .*$/gm;

/** The ways in which templates, shells, diffs and messages write a text. */
function formsOf(secret: string): string[] {
  const lines = secret.split(/\r?\n/).map((line) => line.trim());
  const quoted = [repr(secret), JSON.stringify(secret), dumpJson(secret)].map((text) => text.slice(1, -1));
  const escaped = [`'"'"'`, `'\\''`, `''`].map((quote) => secret.replaceAll("'", quote));
  const inUrl = encodeURIComponent(Buffer.from(secret).toString());
  const encoded = [inUrl, Buffer.from(secret).toString('base64')];
  // A line such as `}` tells nothing of the secret that it is part of.
  const parts = lines.length > 1 ? lines.filter((line) => /[\p{L}\p{N}]/u.test(line)) : [];
  const forms = [secret.trim(), ...parts, ...quoted, ...escaped, ...encoded];
  return forms.flatMap((form) => [form, printable(form), printableLine(form)]).filter((form) => form.trim() !== '');
}

function replaceWord(text: string, word: string): string {
  const inWord = (at: number): boolean => /[A-Za-z0-9]/.test(text[at] ?? '');
  return text.replaceAll(word, (found, at: number) => (inWord(at - 1) || inWord(at + word.length) ? found : MASK));
}

function membersOf(value: Value): readonly Value[] | undefined {
  return value instanceof PyDict ? value.values() : sequenceItems(value);
}

/** The secrets of one target, and the masking of them in whatever is shown or logged. */
export class Secrets {
  readonly #globs: readonly string[];
  readonly #forms = new Set<string>();
  readonly #inputNames = new Set<string>();
  #longestFirst: string[] | undefined;

  constructor(settings: Settings) {
    this.#globs = settings.strings('qctl_secrets').map((glob) => glob.toLowerCase());
    this.learn(settings.values);
  }

  /** Finds the values under secret keys, at any depth. */
  learn(data: Value): void {
    if (!(data instanceof PyDict)) return membersOf(data)?.forEach((member) => this.learn(member));
    data.forEach((value, key) => (this.isSecretKey(key) ? this.add(value) : this.learn(value)));
  }

  /** Finds the values of a formula's secret inputs, their defaults included. */
  learnInputs(inputs: readonly Input[], pillar: PyDict): void {
    for (const { key, default: fallback = null } of inputs.filter(({ secret }) => secret)) {
      this.#inputNames.add(key.split(':').at(-1)!);
      this.add([fallback, traverse(pillar, key) ?? null]);
    }
  }

  /** Makes all of a value secret, whatever its key. */
  add(value: Value): void {
    const members = membersOf(value);
    if (members) return members.forEach((member) => this.add(member));
    if (value === null || typeof value === 'boolean') return;
    for (const form of formsOf(value instanceof Uint8Array ? Buffer.from(value).toString() : str(value))) {
      this.#forms.add(form);
    }
    this.#longestFirst = undefined;
  }

  readonly mask = (text: string): string => {
    this.#longestFirst ??= [...this.#forms].sort((a, b) => b.length - a.length);
    for (const form of this.#longestFirst) {
      if (!text.includes(form)) continue;
      text = form.length < SHORTEST_EMBEDDED_SECRET ? replaceWord(text, form) : text.replaceAll(form, MASK);
    }
    return text;
  };

  maskValue(value: Value): Value {
    if (this.#forms.size === 0) return value;
    return mapText(value, this.mask, {
      key: (key) => (RESULT_FIELD.test(key) ? key : this.mask(key)),
      number: this.maskNumber,
    });
  }

  /** A pillar that does not render has no values to look for, but its error may quote a line that holds one. */
  maskExcerpts(text: string): string {
    return text.replace(EXCERPT_OF_A_KEY, (line, start: string, key: string) =>
      this.isSecretKey(key) || this.#inputNames.has(key) ? `${start} ${MASK}` : line,
    );
  }

  /** A PIN is a secret, but a short number is more likely a count, a status or a duration. */
  private readonly maskNumber = (number: number | bigint | PyFloat): Value => {
    const isLong = number instanceof PyFloat ? str(number).length >= SHORTEST_EMBEDDED_SECRET : number >= 1000;
    return isLong && this.#forms.has(str(number)) ? MASK : number;
  };

  private isSecretKey(key: Value): boolean {
    if (typeof key !== 'string' || key === 'qctl_secrets') return false;
    const name = key.toLowerCase();
    return this.#globs.some((glob) => fnmatch(name, glob));
  }
}
