import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { PyDict } from '../../base/python/dict.ts';
import { sequenceItems } from '../../base/python/iterate.ts';
import { repr } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { hasPrivateKey, isSwitch, roleOf, secretLines, type Role } from '../../base/settings/secret-names.ts';
import { traverse } from '../traverse.ts';
import { MASK, maskError, maskValue } from './mask.ts';
import { SHORTEST_EMBEDDED, SHORTEST_WORD, stretchesOf, TextSet } from './text-set.ts';
import { covering, isSmallNumber, tellingLines, textsIn, wordsBetween, wordsEitherWay } from './texts.ts';

/** A shorter word may be found in a secret by chance. */
const SHORTEST_PART = 4;

interface SecretSettings {
  readonly values: PyDict;
  strings(key: 'qctl_secrets'): readonly string[];
}

/** The targets of a run have the same settings, and mostly the same keys in their pillars. */
const knownRoles = new WeakMap<SecretSettings, Map<string, Role>>();

interface DeclaredInput {
  readonly key: string;
  readonly secret: boolean;
  readonly default: Value | undefined;
}

/** A secret text, with those of its words that came from elsewhere, such as the keys of a line of JSON. */
export type KnownSecret = [text: string, publicWords: string[]];

/** What went into an operation: the secrets, and the words of all the rest. */
interface Ingredients {
  readonly secrets: readonly string[];
  readonly publicWords: ReadonlySet<string>;
}

interface Following {
  readonly alsoPublic?: unknown;
  readonly onlyCuts?: boolean;
}

/**
 * The secrets of one target, as a set of texts. `learn` and `add` say which values are secret to begin with. Whatever
 * makes text from text reports to `derive`, which adds what was made from a secret. `mask` hides them all.
 * Values themselves are never changed or wrapped, so a state gets what the tree wrote.
 */
export class Secrets {
  readonly #globs: readonly string[];
  readonly #roles: Map<string, Role>;
  readonly #texts = new TextSet();
  readonly #publicWordsOf = new Map<string, string[]>();
  readonly #inputKeys = new Set<string>();
  /** The pillar's other values, which a function may hand out beside a secret. */
  readonly #publicTexts = new Set<string>();
  /** One list for each pillar that is being rendered. */
  readonly #postponed = new Set<(() => void)[]>();

  constructor(settings: SecretSettings, known: readonly KnownSecret[] = []) {
    this.#globs = settings.strings('qctl_secrets').map((glob) => glob.toLowerCase());
    this.#roles = knownRoles.get(settings) ?? new Map<string, Role>();
    knownRoles.set(settings, this.#roles);
    for (const [text, publicWords] of known) this.#keep(text, publicWords);
    this.learn(settings.values);
  }

  /** Finds private keys, secret inputs and the values under secret keys, at any depth. */
  learn(data: Value): void {
    for (const key of this.#inputKeys) this.add(traverse(data, key) ?? null);
    const queue = new Set([data]);
    for (const item of queue) {
      if (item instanceof PyDict)
        item.forEach((value, key) => (this.#isSecretEntry(key, value) ? this.add(value) : queue.add(value)));
      else if (typeof item !== 'string') sequenceItems(item)?.forEach((member) => queue.add(member));
      else if (hasPrivateKey(item)) this.add(item);
      else if (this.#postponed.size === 0) this.#publicTexts.add(item);
    }
  }

  /** A `pillar=` that does not parse is left as text, which its error quotes. */
  learnArguments(args: readonly Value[], keywords: PyDict): void {
    const pillar = keywords.get('pillar');
    if (typeof pillar === 'string') this.learnUnparsed(pillar);
    this.learn([...args, keywords]);
  }

  /** Finds the values of a formula's secret inputs, their defaults included. */
  learnInputs(inputs: readonly DeclaredInput[], pillar: PyDict): void {
    for (const { key, secret, default: fallback = null } of inputs) {
      if (secret) this.#inputKeys.add(key);
      if (secret) this.add([fallback, traverse(pillar, key) ?? null]);
      else this.learn(fallback);
    }
  }

  readonly isSecretKey = (key: string): boolean => this.#roleOf(key) === 'secret';

  /** Makes all of a value secret, whatever its key. */
  add(value: Value): void {
    const members = value instanceof PyDict ? value.values() : sequenceItems(value);
    if (members) return members.forEach((member) => this.add(member));
    for (const line of textsIn(value).flatMap(tellingLines)) if (!isSwitch(line)) this.#keep(line);
  }

  /**
   * Reports that `result` was made from `inputs`. If they hold a secret, then each word of the result is secret unless
   * it is found in the rest of them, or in `alsoPublic`. The keys of a result are the operation's own.
   */
  derive<T>(inputs: unknown, result: T, alsoPublic?: unknown): T {
    if (this.#isIdle() || result === null || typeof result === 'boolean' || isSmallNumber(result)) return result;
    // A pillar's template may load a secret that it puts in the pillar only in another form.
    if (this.#postponed.size > 0) this.learn(result as Value);
    else if (!this.holds(inputs)) return result;
    const made = textsIn(result, { keys: false, smallNumbers: false }).filter((text) => !this.#publicTexts.has(text));
    this.#follow(textsIn(inputs), made, { alsoPublic });
    return result;
  }

  /**
   * As `derive`, for a parser or a state. Most of what those give is their own, but YAML or a shell may have cut a
   * secret up, so a word of the result is secret if it is a part of one.
   */
  cut(inputs: unknown, result: unknown): void {
    if (this.#postponed.size > 0 || (!this.#isIdle() && this.holds(inputs)))
      this.#follow(textsIn(inputs), textsIn(result, { smallNumbers: false }), { onlyCuts: true });
  }

  /** As `derive`, for texts put end to end. A long secret is still found there, but a short one may be a word no more. */
  joined(parts: readonly string[]): void {
    const short = this.#isIdle() ? [] : parts.filter((part) => part.length < SHORTEST_EMBEDDED);
    if (short.length === 0 || parts.length === 1) return;
    this.#whenKnown(() => short.some((part) => this.#texts.has(part.trim())) && this.#follow(parts, [parts.join('')]));
  }

  /** Reports a loop over a text or bytes, which gives parts too small for `derive` to tell from others. */
  takenApart(value: Value): void {
    if (typeof value !== 'string' && !(value instanceof Uint8Array)) return;
    this.#whenKnown(() => {
      if (this.holds(value)) for (const part of value) if (String(part).trim()) this.#keep(String(part));
    });
  }

  /** Takes out of an error any part that it quotes of a secret in `inputs`. It is still the same error. */
  conceal<T>(inputs: unknown, error: T): T {
    if (!(error instanceof QctlError) || this.#isIdle()) return error;
    const given = textsIn(inputs);
    // A pillar that does not render has no values to learn from.
    if (this.#postponed.size > 0) this.learnUnparsed([...given, error.location?.sourceLine ?? ''].join('\n'));
    this.#whenKnown(() => {
      const { secrets, publicWords } = this.#ingredients(given);
      const isPart = (text: string): boolean => !publicWords.has(text) && secrets.some((each) => each.includes(text));
      const stretches = stretchesOf(secrets);
      maskError(error, (text) => stretches.replace(this.mask(text), MASK), isPart);
    });
    return error;
  }

  /** Finds the values under secret keys in the text of a file that does not parse. */
  learnUnparsed(text: string): void {
    const inputNames = [...this.#inputKeys].map((key) => key.split(':').at(-1));
    this.add(secretLines(text, (key) => this.isSecretKey(key) || inputNames.includes(key)));
  }

  /** A pillar's templates use its secrets before any key has named them, so what they report is judged afterwards. */
  async whileRenderingPillar(render: () => Promise<PyDict>): Promise<PyDict> {
    const reports: (() => void)[] = [];
    this.#postponed.add(reports);
    let pillar: PyDict | undefined;
    try {
      return (pillar = await render());
    } catch (error) {
      throw this.conceal([], error);
    } finally {
      this.#postponed.delete(reports);
      this.learn(pillar ?? null);
      for (const judge of reports) judge();
    }
  }

  /** Whether there is a secret anywhere in the data. */
  holds(data: unknown): boolean {
    return textsIn(data).some((text) => hasPrivateKey(text) || this.#texts.find(text).length > 0);
  }

  /** The secrets that stand in the data, for another process that gets that data and must learn nothing more. */
  within(data: unknown): KnownSecret[] {
    return this.#secretsIn(textsIn(data)).map((text) => [text, this.#publicWordsOf.get(text) ?? []]);
  }

  readonly mask = (text: string): string => this.#texts.replace(text, MASK);

  maskValue(value: Value): Value {
    return this.#texts.size === 0 ? value : maskValue(value, this.mask);
  }

  #roleOf(key: string): Role {
    if (!this.#roles.has(key)) this.#roles.set(key, roleOf(key, this.#globs));
    return this.#roles.get(key);
  }

  #isSecretEntry(key: Value, value: Value): boolean {
    const role = typeof key === 'string' ? this.#roleOf(key) : undefined;
    return role === 'secret' || (role === 'description' && typeof value === 'string' && value.trim().includes('\n'));
  }

  #isIdle(): boolean {
    return this.#texts.size === 0 && this.#postponed.size === 0;
  }

  #whenKnown(judge: () => unknown): void {
    if (this.#postponed.size === 0) judge();
    for (const reports of this.#postponed) reports.push(judge);
  }

  /** qctl's own messages quote with `repr`, which escapes an apostrophe only beside a double quote. */
  #keep(text: string, publicWords: string[] = []): void {
    for (const form of [text, repr(text).slice(1, -1), repr(`"${text}`).slice(2, -1)]) {
      if (!this.#texts.has(form) && publicWords.length > 0) this.#publicWordsOf.set(form, publicWords);
      this.#texts.add(form);
    }
  }

  #secretsIn(texts: readonly string[]): string[] {
    return [...new Set(texts.flatMap((text) => this.#texts.find(text).map((span) => text.slice(...span))))];
  }

  #ingredients(given: readonly string[], alsoPublic?: unknown): Ingredients {
    const secrets = this.#secretsIn(given);
    if (secrets.length === 0) return { secrets, publicWords: new Set() };
    const rest = [...given, ...textsIn(alsoPublic)].map((text) => this.#texts.replace(text, ' '));
    const carried = secrets.flatMap((secret) => this.#publicWordsOf.get(secret) ?? []);
    return { secrets, publicWords: new Set([...rest.flatMap(wordsEitherWay), ...carried]) };
  }

  /** Keeps, of each line that was made, the part from its first secret word to its last. */
  #follow(given: readonly string[], results: readonly string[], { alsoPublic, onlyCuts }: Following = {}): void {
    const passedOn = new Set(given);
    const made = results.filter((text) => !passedOn.has(text));
    if (made.length === 0) return;
    this.#whenKnown(() => {
      const { secrets, publicWords } = this.#ingredients(given, alsoPublic);
      const isPart = (word: string): boolean =>
        word.length >= SHORTEST_PART && secrets.some((one) => one.includes(word));
      const isSecretWord = (word: string): boolean =>
        !publicWords.has(word) && !isSwitch(word) && (!onlyCuts || isPart(word));
      for (const line of secrets.length > 0 ? made.flatMap(tellingLines) : []) {
        const known = this.#texts.find(line);
        // What was only a secret's `repr` may now be quoted in its turn.
        for (const text of known.map((span) => line.slice(...span))) this.#keep(text, this.#publicWordsOf.get(text));
        const fresh = wordsBetween(line, known).filter((span) => isSecretWord(line.slice(...span)));
        if (fresh.length === 0) continue;
        const part = covering(line, [...known, ...fresh]);
        const secret = part.length < SHORTEST_WORD ? line : part;
        const carried = wordsEitherWay(secret).filter((word) => publicWords.has(word));
        this.#keep(secret, carried);
      }
    });
  }
}
