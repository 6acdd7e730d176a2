import type { Value } from '../../base/python/value.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { TargetEvent } from '../../engine/context/events.ts';
import type { Site } from '../../engine/context/site.ts';
import type { Secrets } from '../../language/secrets/secrets.ts';
import type { Prediction } from '../plan/predict.ts';

/** Which qubes a run is for. The fields add up, and `exclude` is taken away last. */
export interface Selection {
  /** Names, globs, `@tag:NAME` and `@failed`. */
  readonly targets?: readonly string[];
  readonly exclude?: readonly string[];
  readonly all?: boolean;
  readonly templates?: boolean;
  readonly standalones?: boolean;
  readonly app?: boolean;
}

/** What every kind of run is given. */
export interface RunOptions {
  readonly site: Site;
  /** With the flags laid over them: `qctl_isolation`, `qctl_timeout`, `qctl_max_concurrency`, `id` and so on. */
  readonly settings: Settings;
  /** As `salt-call --local`: no qube is touched, and qubesd is not needed. */
  readonly dom0Only?: boolean;
  /** For the history: what followed `qctl`. */
  readonly commandLine?: readonly string[];
  /** Start only the qubes for which something differs from their last good run. */
  readonly changedOnly?: boolean;
  readonly keepGoing?: boolean;
  /** A template whose states fail is put back as it was. */
  readonly rollback?: boolean;
  /** The templates to make again, each with its source. */
  readonly rebuilds?: ReadonlyMap<string, string>;
  /** The caller will restart the service qubes whose template changes. */
  readonly applyToSys?: boolean;
  readonly skipTopCheck?: boolean;
  /** Start nothing new, let running states end, and clean up. */
  readonly stop: AbortSignal;
  /** Stop now, and still clean up. */
  readonly kill: AbortSignal;
  readonly onEvent: (event: RunEvent) => void;
}

export type Phase = 'waiting' | 'starting' | 'rendering' | 'applying' | 'halting';

/** The name under which dom0 appears in events and outcomes. */
export const DOM0 = 'dom0';

/** Among the targets, it stands for the qubes that the last run did not configure. */
export const FAILED = '@failed';

/** How one target ended. All of its text has had secrets masked. */
export interface TargetOutcome {
  readonly target: string;
  readonly verdict: 'ok' | 'skip' | 'error';
  /** Why it was skipped or failed, or the detail that follows OK. One short line. */
  readonly reason?: string;
  /** What Salt returns, a list of messages for an error, or an empty dict for a skipped qube. */
  readonly value: Value;
  readonly exitCode: number;
  /** What Qubes would silently undo, and the like. */
  readonly notes: readonly string[];
  readonly logFile?: string;
  /** Set for a qube that dom0's dry run would create, which is skipped. */
  readonly wouldGet?: Prediction;
  readonly phaseMs: Readonly<Partial<Record<Phase, number>>>;
}

export type RunEvent = { readonly target: string } & (
  | TargetEvent
  // The label is empty for a qube that is skipped, about which qubesd is asked as little as can be.
  | { readonly type: 'queued'; readonly label: string; readonly klass: string; readonly lastMs?: number }
  | { readonly type: 'phase'; readonly phase: Phase; readonly detail?: string }
  | { readonly type: 'called'; readonly command: string; readonly logFile: string }
  // An outcome that shows the pillar on request has its secrets. `maskedValue` never has.
  | { readonly type: 'done'; readonly outcome: TargetOutcome; readonly maskedValue: Value; readonly secrets: Secrets }
);

export interface RunResult {
  /** In order of completion. dom0 appears once for each of its passes. */
  readonly outcomes: readonly TargetOutcome[];
  /** Faults of the run as a whole, such as a qube that could not be halted again. */
  readonly errors: readonly string[];
  /** Set where the history has the run: its command line, with secrets masked. */
  readonly recordedAs?: readonly string[];
  readonly exitCode: number;
}
