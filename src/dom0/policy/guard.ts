import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { formatDiagnostic } from '../../base/diagnostics/format.ts';
import type { StateDefinition } from '../../engine/context/define-state.ts';
import type { Outcome, Plan } from '../../engine/context/plan.ts';
import type { Host } from '../../engine/host/host.ts';
import { Draft } from './draft.ts';
import { faultDiagnostic, loadPolicy, POLICY_FOLDER, RUNTIME_FOLDER, type Policy, type PolicyFault } from './load.ts';
import { pathsToRehearse, rehearse, type Rehearsal } from './rehearse.ts';

const MAX_FAULTS_SHOWN = 10;

const describe = (faults: readonly PolicyFault[]): string =>
  faults.slice(0, MAX_FAULTS_SHOWN).map(faultDiagnostic).map(formatDiagnostic).join('\n');

/** The faults that a change answers for: new ones, and those of a file that it edits without mending any. */
function faultsOfChange(before: Policy, after: Policy): PolicyFault[] {
  if (before.exists && !after.exists) return [{ file: POLICY_FOLDER, message: 'Qubes needs this folder' }];
  const keyOf = ({ file, text, message }: PolicyFault): string => `${file}\n${text}\n${message}`;
  const old = new Set(before.faults.map(keyOf));
  const mends = after.faults.length < before.faults.length;
  return after.faults.filter(
    (fault) => !old.has(keyOf(fault)) || (!mends && before.texts.get(fault.file) !== after.texts.get(fault.file)),
  );
}

function refuse(faults: readonly PolicyFault[]): void {
  if (faults.length === 0) return;
  const why = 'Qubes could not read its qrexec policy after this change, and would deny every call. It is not made.';
  throw new QctlError(`${why}\n${describe(faults)}`);
}

/** An error of the user's kind is left to the real attempt, which meets it too and words it better. */
function unlessFailed<T>(work: Promise<T>): Promise<T | undefined> {
  return work.catch((error: unknown) => (error instanceof QctlError ? undefined : Promise.reject(error as Error)));
}

/** What a state would make of the policy. */
export interface Foresight {
  readonly before: Policy;
  readonly after: Policy;
  readonly faults: readonly PolicyFault[];
}

/**
 * Keeps dom0's qrexec policy readable. Each write that could alter it is first made on a draft. So is the whole of a
 * state that changes only files, which lets it write several files in any order, and lets a dry run fail as it would.
 */
export class PolicyGuard {
  /** dom0's `Host`, for all states and functions. */
  readonly host: Host;
  /** dom0 as the states of a dry run would have left it. */
  #foreseen: Draft | undefined;
  /** The states of a dry run that had nothing to do with the policy, until a later one includes their file. */
  #passedOver: { readonly paths: readonly string[]; readonly rehearsal: Rehearsal }[] = [];
  /** The policy on the machine, until something may have changed it. */
  #known: Promise<Policy | undefined> | undefined;
  #isRehearsed = false;

  constructor(private readonly machine: Host) {
    const checked = this.#checked.bind(this);
    this.host = {
      ...machine,
      write: async (file, content, options) => {
        const isStream = Symbol.asyncIterator in content && (await this.#touches([file]));
        const whole = isStream ? await buffer(content) : content;
        return checked([file], (host) => host.write(file, whole, options));
      },
      append: (file, bytes) => checked([file], (host) => host.append(file, bytes)),
      mkdir: (folder, attributes) => checked([folder], (host) => host.mkdir(folder, attributes)),
      symlink: (target, file) => checked([file], (host) => host.symlink(target, file)),
      hardlink: (target, file) => checked([file], (host) => host.hardlink(target, file)),
      rename: (from, to) => checked([from, to], (host) => host.rename(from, to)),
      remove: (file) => checked([file], (host) => host.remove(file)),
      download: async (url, file, options) => {
        if (!(await this.#touches([file]))) return machine.download(url, file, options);
        const copyOf = `${await machine.temporaryFolder({ forState: true })}/download`;
        await machine.download(url, copyOf, options);
        await this.host.write(file, { copyOf });
      },
      run: (argv, options) => machine.run(argv, options).finally(() => (this.#known = undefined)),
    };
  }

  /** Nothing where this user may not read it. */
  #present(): Promise<Policy | undefined> {
    return (this.#known ??= unlessFailed(loadPolicy(this.machine)));
  }

  /** The policy as it would be after the dry run so far. */
  foreseen(): Promise<Policy> {
    return loadPolicy(this.#foreseen?.host ?? this.machine);
  }

  async #touches(files: readonly string[], host = this.machine, policy?: Policy): Promise<boolean> {
    if (files.length === 0) return false;
    const watched = [...((policy ?? (await this.#present()))?.paths ?? [POLICY_FOLDER, RUNTIME_FOLDER])];
    const resolve = (file: string): Promise<string>[] => [
      host.realpath(file),
      host.realpath(path.dirname(file)).then((folder) => path.join(folder, path.basename(file))),
    ];
    const places = await Promise.all(files.flatMap(resolve).map(unlessFailed));
    const holds = (outer: string, inner: string): boolean => outer === '/' || `${inner}/`.startsWith(`${outer}/`);
    return places.some((place) => place && watched.some((other) => holds(place, other) || holds(other, place)));
  }

  async #checked(files: readonly string[], change: (host: Host) => Promise<void>): Promise<void> {
    if (!(await this.#touches(files))) return change(this.machine);
    const draft = new Draft(this.machine);
    if (!this.#isRehearsed && (await unlessFailed(change(draft.host).then(() => true))))
      refuse(faultsOfChange(await loadPolicy(this.machine), await loadPolicy(draft.host)));
    await change(this.machine).finally(() => (this.#known = undefined));
  }

  /** Rehearses a state that may alter the policy. In a dry run, later states see what a sound one would have done. */
  async foresee(rehearsal: Rehearsal): Promise<Foresight | undefined> {
    const { test } = rehearsal.context;
    if (!test) [this.#foreseen, this.#passedOver] = [undefined, []];
    const paths = (await unlessFailed(pathsToRehearse(rehearsal.context))) ?? [];
    if (paths.length === 0) return undefined;
    if (!(await this.#touches(paths, this.#foreseen?.host, this.#foreseen && (await this.foreseen())))) {
      if (test) this.#passedOver.push({ paths, rehearsal });
      return undefined;
    }
    const [before, draft] = [await this.foreseen(), new Draft(this.machine, this.#foreseen)];
    if (!(await unlessFailed(rehearse(rehearsal, draft)))) return undefined;
    let after = await loadPolicy(draft.host);
    const stillPassedOver = [];
    for (const earlier of this.#passedOver) {
      if (!(await this.#touches(earlier.paths, draft.host, after))) stillPassedOver.push(earlier);
      else if (await unlessFailed(rehearse(earlier.rehearsal, draft))) after = await loadPolicy(draft.host);
    }
    const faults = faultsOfChange(before, after);
    if (test && faults.length === 0) [this.#foreseen, this.#passedOver] = [draft, stillPassedOver];
    return { before, after, faults };
  }

  /** What a command does cannot be told ahead. If it breaks the policy, its state fails afterwards. */
  async #watched(apply: () => Promise<Outcome | void> | Outcome | void, isRehearsed: boolean): Promise<Outcome> {
    const before = await this.#present();
    this.#isRehearsed = isRehearsed;
    const outcome = await Promise.resolve()
      .then(apply)
      .finally(() => (this.#isRehearsed = false));
    const after = await this.#present();
    const faults = before && after ? faultsOfChange(before, after) : [];
    if (faults.length === 0) return outcome ?? {};
    const why = 'Qubes can no longer read its qrexec policy, and denies every call until this is mended:';
    return { ...outcome, failed: true, comment: `${why}\n${describe(faults)}` };
  }

  /** The same state, but that its plan throws where it would leave the policy unreadable. */
  guarded(state: StateDefinition): StateDefinition {
    return {
      ...state,
      plan: (args, context) => this.#review({ context, plan: (given) => state.plan(args, given) }),
      onWatch:
        state.onWatch && ((args, context) => this.#review({ context, plan: (given) => state.onWatch!(args, given) })),
    };
  }

  async #review(rehearsal: Rehearsal): Promise<Plan> {
    const plan = await rehearsal.plan(rehearsal.context);
    // In a dry run, a state that finds nothing to do may yet undo what an earlier one would have done.
    if (plan.kind === 'failed' || (plan.kind === 'unchanged' && !(rehearsal.context.test && this.#foreseen)))
      return plan;
    const foresight = await this.foresee(rehearsal);
    refuse(foresight?.faults ?? []);
    if (plan.kind === 'unchanged') return plan;
    const left = foresight?.after.faults ?? [];
    const warning = `Qubes still cannot read its qrexec policy, and denies every call:\n${describe(left)}`;
    return {
      ...plan,
      ...(left.length > 0 && { warnings: [...(plan.warnings ?? []), warning] }),
      apply: () => this.#watched(plan.apply, foresight !== undefined),
    };
  }
}
