import { describeError } from '../../base/diagnostics/format.ts';
import { str } from '../../base/python/repr.ts';
import type { Call } from '../../engine/context/call.ts';
import { MASK } from '../../language/secrets/mask.ts';
import { Secrets } from '../../language/secrets/secrets.ts';
import { appliesStates, isDryRun } from '../run/calls.ts';
import type { RunEvent, RunResult } from '../run/events.ts';
import type { Passes } from '../run/passes.ts';
import type { Run } from '../run/run.ts';
import { treeCommits } from './commits.ts';
import type { HistoryEntry } from './entries.ts';
import type { NewQubes } from './new-qubes.ts';
import { HistoryStore, MAX_RUNS } from './store.ts';
import { targetEntry } from './target-entry.ts';

const keyOf = (word: string): string | undefined => /^(\w[\w.-]*)=/.exec(word)?.[1];

/** The words of a command line. One that holds a secret is hidden whole, as YAML's quoting may have changed its look. */
export function maskedWords(words: readonly string[], call: Call, known: readonly Secrets[]): string[] {
  const holds = (data: unknown): boolean => known.some((secrets) => secrets.holds(data));
  return words.map((word) => {
    const key = keyOf(word);
    if (key !== undefined && call.keywords.has(key)) return holds(call.keywords.get(key)) ? `${key}=${MASK}` : word;
    return holds(word) || (/^\s*[[{"']/.test(word) && holds(call.args)) ? MASK : word;
  });
}

/** For while no secret is known yet: flags, and the names of the function and of SLS files. */
function plainWords(words: readonly string[], { fn, args }: Call): string[] {
  const isPlain = (word: string): boolean =>
    word === fn || /^--/.test(word) || (args.length <= 1 && /^[\w.,-]+$/.test(word));
  return words.map((word) => (isPlain(word) ? word : `${keyOf(word)?.concat('=') ?? ''}${MASK}`));
}

/** Writes one run's record as the run goes. A store that cannot be written costs a warning, and nothing more. */
export class Recorder {
  readonly store: HistoryStore;
  /** Unset while nothing is being recorded. */
  id: number | undefined;
  /** Set once dom0's states have made a qube. */
  newQubes: NewQubes | undefined;
  /** By target, the paths that its states found otherwise than the last run left them. */
  readonly drifted = new Map<string, ReadonlySet<string>>();
  readonly #roots = new Set<string>();
  #hasWarned = false;

  constructor(private readonly run: Pick<Run, 'options' | 'warn' | 'listeners'>) {
    this.store = new HistoryStore(run.options);
  }

  /** For any use of the store that a run can do without. */
  attempt<T>(use: (store: HistoryStore) => T): T | undefined {
    try {
      return use(this.store);
    } catch (error) {
      // Without Qubes, an ordinary user may well apply states to files of their own.
      const isExpected = this.run.options.dom0Only && process.getuid?.() !== 0;
      const shouldWarn = !this.#hasWarned && !isExpected;
      this.#hasWarned = true;
      if (shouldWarn) this.run.warn(`cannot keep the history in ${this.store.folder}: ${describeError(error)}`);
      return undefined;
    }
  }

  add(entry: HistoryEntry): void {
    const { id } = this;
    if (id !== undefined && entry.type === 'root') this.#roots.add(entry.qube);
    if (id !== undefined) this.attempt((store) => store.append(id, entry));
  }

  /** For the run's own starts and halts, which do not make a qube one that has been used. */
  asOwn<T>(qube: string, change: () => Promise<T>): Promise<T> {
    return this.newQubes?.own(qube, change) ?? change();
  }

  /** Whether the record has the revision that leads back from this template's changes. */
  hasRootOf(template: string): boolean {
    return this.#roots.has(template);
  }

  /** Records the work, if the call applies states in earnest. Passes that the work performs share the one record. */
  async record(passes: Passes, work: (passes: Passes) => Promise<RunResult>): Promise<RunResult> {
    const [call, selection] = [passes.first ?? passes.qubes?.call, passes.qubes?.selection];
    const { options, listeners } = this.run;
    if (this.id !== undefined || !call || !appliesStates(call) || isDryRun(call, options.settings)) return work(passes);
    const words = options.commandLine ?? [
      call.fn,
      ...call.args.map(str),
      ...call.keywords.keys().map((key) => `${str(key)}=${MASK}`),
    ];
    const known = [new Secrets(options.settings)];
    known[0]!.learnArguments(call.args, call.keywords);
    const listen = (event: RunEvent): void => {
      if (event.type === 'queued' && event.label) this.add({ type: 'queued', target: event.target });
      if (event.type !== 'done') return;
      known.push(event.secrets);
      this.add(targetEntry(event.outcome, event.maskedValue, event.secrets));
    };
    const command = plainWords(words, call);
    this.id = this.attempt((store) => {
      store.prune(MAX_RUNS - 1);
      const { targets, exclude, all, templates, standalones, app } = selection ?? {};
      const selected = selection && {
        targets: targets?.slice(),
        exclude: exclude?.slice(),
        all,
        templates,
        standalones,
        app,
      };
      return store.begin({ at: Date.now(), command, commits: treeCommits(options), selection: selected });
    });
    const end = (exitCode: number, errors: readonly string[]): void => {
      // Which of its values are secret may be known only to a pillar that was never rendered.
      const command = maskedWords(words, call, known).map((word) =>
        keyOf(word) === 'pillar' ? `pillar=${MASK}` : word,
      );
      const masked = errors.map((error) => known.reduce((text, { mask }) => mask(text), error));
      this.add({ type: 'ended', at: Date.now(), command, exitCode, errors: masked });
      this.id = undefined;
      this.newQubes = undefined;
      this.#roots.clear();
      listeners.delete(listen);
    };
    listeners.add(listen);
    try {
      const result = await work(passes);
      const recordedAs = this.id === undefined ? undefined : maskedWords(words, call, known);
      end(result.exitCode, result.errors);
      return { ...result, recordedAs };
    } catch (error) {
      end(1, [describeError(error)]);
      throw error;
    }
  }
}
