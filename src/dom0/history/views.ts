import { isWithin } from '../../engine/host/path.ts';
import { PRIVATE_VOLUME } from '../../system/files/private-volume.ts';
import type { EntryOf, PastRun } from './entries.ts';

type TargetView = Omit<EntryOf<'target'>, 'type' | 'verdict' | 'unreached'> & {
  readonly verdict: 'ok' | 'skip' | 'error' | 'unfinished';
};

/** A run as `qctl history` shows it. */
export interface RunView {
  readonly id: number;
  readonly command: readonly string[];
  readonly started: string;
  readonly ended: string | null;
  readonly result: 'ok' | 'failed' | 'unfinished';
  readonly exitCode: number | null;
  /** An undo has put back some of it, or all. */
  readonly undone: boolean;
  readonly commits: Readonly<Record<string, string>>;
  readonly errors: readonly string[];
  readonly targets: readonly TargetView[];
}

export interface FileChange {
  readonly run: number;
  readonly started: string;
  readonly target: string;
  readonly path: string;
  readonly id: string;
  readonly fn: string;
  /** A rollback or an undo has reverted the target's root volume. */
  readonly putBack: boolean;
}

const iso = (time: number): string => new Date(time).toISOString();

export function viewOf(past: PastRun, isWanted: (target: string) => boolean): RunView {
  const { id, command, begun, ended } = past;
  const nothing = { reason: undefined, durationMs: 0, states: [], errors: [], notes: [] };
  const targets: TargetView[] = [
    ...past.all('target').map(({ type: _, unreached: __, ...target }) => target),
    ...past.unfinished.map((target) => ({ target, verdict: 'unfinished' as const, ...nothing })),
  ];
  return {
    id,
    command,
    started: iso(begun.at),
    ended: ended ? iso(ended.at) : null,
    result: ended ? (ended.exitCode === 0 ? 'ok' : 'failed') : 'unfinished',
    exitCode: ended?.exitCode ?? null,
    undone: past.all('undone').length > 0,
    commits: begun.commits,
    errors: ended?.errors ?? [],
    targets: targets.filter(({ target }) => isWanted(target)),
  };
}

function revertedIn(past: PastRun): Set<string> {
  const steps = past.all('root', 'setting', 'created');
  const undone = past.all('undone').flatMap(({ step }) => steps[step] ?? []);
  return new Set([...past.all('rolled-back'), ...undone.filter(({ type }) => type === 'root')].map(({ qube }) => qube));
}

/** The states that changed a file, or anything in a folder, or that removed a folder above it. */
export function changesTo(file: string, past: PastRun, isWanted: (target: string) => boolean): FileChange[] {
  const reverted = revertedIn(past);
  return viewOf(past, isWanted).targets.flatMap(({ target, states }) =>
    states.flatMap(({ id, fn, paths }) => {
      const path = paths.find((each) => isWithin(each, file) || (fn === 'file.absent' && isWithin(file, each)));
      if (!path) return [];
      const putBack = reverted.has(target) && !PRIVATE_VOLUME.test(path);
      return { run: past.id, started: iso(past.begun.at), target, path, id, fn, putBack };
    }),
  );
}
