import type { Data } from '../../base/python/data.ts';
import type { PyDict } from '../../base/python/dict.ts';

export type Changes = PyDict | Readonly<Record<string, Data | undefined>>;

export const isEmpty = (changes: Readonly<Record<string, unknown>>): boolean => Object.keys(changes).length === 0;

/** What making a change came to. Whatever is left out stays as it was planned. */
export interface Outcome {
  readonly failed?: boolean;
  /** It has neither succeeded nor failed, as a Python state says with the result None. */
  readonly undecided?: boolean;
  readonly changes?: Changes;
  readonly comment?: string;
}

/** A file or folder that a change would write or remove. Nothing is read until it is asked for. */
export interface PlannedFile {
  readonly path: string;
  readonly action: 'create' | 'change' | 'remove';
  readonly diff?: () => Promise<string | undefined> | string | undefined;
  /** The `mode`, `user` and `group` that it would get. */
  readonly attributes?: Changes;
}

/** What a state found, and what it would do about it. */
export type Plan = {
  readonly warnings?: readonly string[];
  /** The change touches nothing outside this run, so a dry run reports success, as Salt does. */
  readonly certain?: true;
  /** The change is made and reported, but sets off no `watch`, `onchanges` or `listen`. */
  readonly minor?: boolean;
  /** The change is planned whatever the state finds, as a command's is. */
  readonly always?: boolean;
  readonly files?: readonly PlannedFile[];
} & (
  | { readonly kind: 'unchanged'; readonly comment: string }
  | { readonly kind: 'failed'; readonly failed: true; readonly comment: string; readonly changes?: Changes }
  | {
      readonly kind: 'change';
      /** What a dry run reports, and a real one too unless `apply` knows better. */
      readonly changes: Changes;
      readonly apply: () => Promise<Outcome | void> | Outcome | void;
      readonly comments: { readonly would?: string; readonly done?: string };
    }
);

export function unchanged(comment: string): Plan {
  return { kind: 'unchanged', comment };
}

/** Serves as a plan, and as the outcome of a change. */
export function failed(comment: string, changes?: Changes): Extract<Plan, { kind: 'failed' }> {
  return { kind: 'failed', failed: true, comment, changes };
}

/** `apply` is the only place where a state may write. The runner never calls it in a dry run. */
export function change(
  changes: Changes,
  apply: () => Promise<Outcome | void> | Outcome | void,
  comments: { readonly would?: string; readonly done?: string } = {},
): Plan {
  return { kind: 'change', changes, apply, comments };
}

/** The one place where a plan is carried out, whole or as a part of another. In a dry run it only says what it would do. */
export async function carryOut(plan: Plan, dryRun = false): Promise<Outcome & { failed: boolean; changes: Changes }> {
  if (plan.kind === 'unchanged') return { failed: false, changes: {}, comment: plan.comment };
  if (plan.kind === 'failed') return { failed: true, changes: plan.changes ?? {}, comment: plan.comment };
  if (dryRun) return { failed: false, changes: plan.changes, comment: plan.comments.would };
  const outcome = (await plan.apply()) ?? {};
  const { failed = false, changes = failed ? {} : plan.changes, comment = plan.comments.done } = outcome;
  return { ...outcome, failed, changes, comment };
}
