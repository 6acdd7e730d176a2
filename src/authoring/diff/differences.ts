// What `qctl diff` finds, as plain data with its secrets masked. The text, the JSON and the API's answer are made of it.
import type { AccessChanges } from '../../dom0/policy/changes.ts';

/** A state, by its ID and a function such as `file.managed`. */
export interface StateName {
  readonly id: string;
  readonly fn: string;
}

export interface FileDiff {
  readonly path: string;
  readonly action: 'create' | 'change' | 'remove';
  /** A unified diff, or one line that says why there is none. */
  readonly diff?: string;
  /** The `mode`, `user` and `group` that it would get. */
  readonly attributes: Readonly<Record<string, string>>;
  /** The state's own words, where it names no lines. */
  readonly comment?: string;
  /** It is no longer what qctl's last run left there. */
  readonly drift?: true;
  readonly state: StateName;
}

/** A change to a package, a service or anything else that has a name, in words. */
export interface NamedDiff {
  readonly name: string;
  readonly change: string;
  readonly state: StateName;
}

/** `null` is none, or unset. A property that follows its default is `*default*`. */
export interface SettingDiff {
  readonly name: string;
  readonly old: string | null;
  readonly new: string | null;
  readonly drift?: true;
}

export interface QubeDiff {
  readonly name: string;
  readonly action: 'create' | 'change' | 'remove';
  /** Of one that is created: its class, or `clone of NAME`. */
  readonly kind?: string;
  readonly properties: readonly SettingDiff[];
  /** A Qubes service is the feature `service.NAME`. */
  readonly features: readonly SettingDiff[];
  readonly devices: readonly SettingDiff[];
  readonly tags: { readonly added: readonly string[]; readonly removed: readonly string[] };
  readonly rules?: { readonly old: readonly string[]; readonly new: readonly string[]; readonly drift?: true };
  readonly power?: { readonly old: string; readonly new: string };
}

/** What a qube that does not exist yet would get. */
export interface NewQubeStates {
  readonly sls: readonly string[];
  readonly states: readonly (StateName & { readonly name: string })[];
  /** False where its own grains may bring other states. */
  readonly certain: boolean;
}

/** Only dom0 has the keys of `AccessChanges`, and only on Qubes, where a state would act. */
export interface TargetDiff extends Partial<AccessChanges> {
  readonly target: string;
  readonly status: 'same' | 'differs' | 'new' | 'skipped' | 'failed';
  /** Why it was skipped, or failed. */
  readonly reason?: string;
  readonly files: readonly FileDiff[];
  readonly packages: readonly NamedDiff[];
  readonly services: readonly NamedDiff[];
  readonly qubes: readonly QubeDiff[];
  readonly others: readonly NamedDiff[];
  /** The states that would run whatever is found. They are no difference. */
  readonly always: readonly StateName[];
  readonly wouldGet?: NewQubeStates;
  readonly notes: readonly string[];
  readonly errors: readonly string[];
}

export interface Differences {
  /** dom0 first, and once. */
  readonly targets: readonly TargetDiff[];
  /** Faults of the run as a whole. */
  readonly errors: readonly string[];
  /** 0 if nothing differs, `DIFFERS` if something does, and otherwise that of the run's failure. */
  readonly exitCode: number;
}

export const DIFFERS = 3;
