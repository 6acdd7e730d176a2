import { EMPTY_REPLY, isQubesdError, UNREACHABLE } from '../../qubesd/client.ts';
import { persistently } from '../../qubesd/persist.ts';
import { getProperty } from '../../qubesd/properties.ts';
import { listRevisions } from '../../qubesd/revisions.ts';
import { markIdle, type QubeIdentity } from '../history/idle-revisions.ts';
import { notePutBack } from '../history/queries.ts';
import type { Run } from '../run/run.ts';

/** Puts a halted template's root volume back. Its private volume may hold a user's data, and is never reverted. */
export async function revertRoot({ admin, history }: Run, template: QubeIdentity, revision: string): Promise<void> {
  const list = (): Promise<string[]> => persistently(() => listRevisions(admin, template.qube, 'root'));
  const before = await list();
  history.attempt((store) => notePutBack(store, template.qube));
  await persistently(() =>
    admin.call('admin.vm.volume.Revert', template.qube, 'root', revision).catch(async (error: unknown) => {
      // On file-reflink a revert uses its revision up, so one whose answer was lost cannot be made again.
      const isMade =
        isQubesdError(error, EMPTY_REPLY, UNREACHABLE) &&
        before.includes(revision) &&
        !(await list()).includes(revision);
      if (!isMade) throw error;
    }),
  );
  const [older, all] = [before.slice(0, before.indexOf(revision)), await list()];
  const idle = all.filter((id) => !older.includes(id));
  history.attempt((store) => markIdle(store, template, 'root', idle, all));
}

/**
 * Lets `qctl undo` take back `replace`, such as a `CloneTo` of a halted template's root volume. Call it while the run
 * is being recorded, which `run.history.record` can extend over several passes.
 */
export async function replacingRoot(
  { admin, history }: Run,
  qube: string,
  replace: () => Promise<unknown>,
): Promise<void> {
  const [before, uuid] = [await listRevisions(admin, qube, 'root'), (await getProperty(admin, qube, 'uuid')).value];
  await replace();
  history.attempt((store) => store.remove('files', qube));
  const revision = (await persistently(() => listRevisions(admin, qube, 'root'))).find((id) => !before.includes(id));
  history.add(revision ? { type: 'root', qube, uuid, revision } : { type: 'irreversible', qube, what: NO_REVISION });
}

export const NO_REVISION = 'its root volume, of which Qubes kept no revision';
