import { isQubesdError } from '../../qubesd/client.ts';
import { persistently } from '../../qubesd/persist.ts';
import { getProperty } from '../../qubesd/properties.ts';
import { findQube, type Qube } from '../../qubesd/qubes.ts';
import { listRevisions, revisionsToKeep } from '../../qubesd/revisions.ts';
import { revertRoot } from '../power/revert-root.ts';
import type { Run } from '../run/run.ts';
import type { EntryOf, PastRun } from './entries.ts';
import { withoutIdle } from './idle-revisions.ts';
import { notePutBack } from './queries.ts';
import { readSetting, settingName, writeSetting } from './settings.ts';

/** One thing that a run did, and that may be taken back. */
export interface UndoStep {
  readonly number: number;
  readonly entry: EntryOf<'root' | 'setting' | 'created'>;
}

/** `refused` makes the undo fail. What is `kept` is kept by design. */
export type Finding =
  | { readonly kind: 'possible'; readonly act: () => Promise<unknown> }
  | { readonly kind: 'needless' }
  | { readonly kind: 'refused' | 'kept'; readonly why: string };

const refused = (why: string): Finding => ({ kind: 'refused', why });
const kept = (why: string): Finding => ({ kind: 'kept', why });

/** Latest first, but removals last. A qube that the run made is removed whole, or else left as it is. */
export function stepsOf(past: PastRun): UndoStep[] {
  const created = new Set(past.all('created').map(({ uuid }) => uuid));
  const steps = new Map<string, UndoStep>();
  past.all('root', 'setting', 'created').forEach((entry, number) => {
    if (entry.type !== 'created' && created.has(entry.uuid)) return;
    const key = `${entry.uuid} ${entry.type === 'setting' ? settingName(entry) : entry.type}`;
    const first = steps.get(key)?.entry;
    const isAgain = first?.type === 'setting' && entry.type === 'setting';
    if (isAgain || !first) steps.set(key, { number, entry: isAgain ? { ...entry, old: first.old } : entry });
  });
  const isRemoval = ({ entry }: UndoStep): number => Number(entry.type === 'created');
  return [...steps.values()].sort((a, b) => isRemoval(a) - isRemoval(b) || b.number - a.number);
}

export function describeStep({ entry }: UndoStep): string {
  if (entry.type !== 'setting')
    return entry.type === 'root' ? `revert its root volume to ${entry.revision}` : 'remove it';
  const { kind, old } = entry;
  if (kind === 'firewall') return `restore its firewall rules: ${old?.trim().replaceAll('\n', '; ') || 'none'}`;
  if (old === undefined) return `${kind === 'property' ? 'reset' : 'remove'} its ${settingName(entry)}`;
  return kind === 'tag' ? `restore its ${settingName(entry)}` : `set its ${settingName(entry)} back to '${old}'`;
}

async function findSame({ admin }: Run, name: string, uuid: string): Promise<Qube | undefined> {
  const qube = await findQube(admin, name);
  return qube && (await getProperty(admin, name, 'uuid')).value === uuid ? qube : undefined;
}

async function examineRoot(run: Run, entry: EntryOf<'root'>, { klass, state }: Qube): Promise<Finding> {
  const { qube, revision } = entry;
  if (klass !== 'TemplateVM') return refused('it is no template');
  if (state !== 'Halted') return refused('it is running');
  const all = await listRevisions(run.admin, qube, 'root');
  const later = all.slice(all.indexOf(revision) + 1);
  if (withoutIdle(run.history.store, entry, 'root', later).length > 0)
    return refused('something else has started or changed it since the run');
  if (!all.includes(revision)) return refused('Qubes no longer has that revision');
  const act = (): Promise<void> => {
    run.history.attempt((store) => store.remove('files', qube));
    return revertRoot(run, entry, revision);
  };
  return { kind: 'possible', act };
}

async function examineSetting({ admin, history }: Run, entry: EntryOf<'setting'>): Promise<Finding> {
  const { qube, old, isSecret } = entry;
  const now = await readSetting(admin, entry);
  if (now === old) return { kind: 'needless' };
  if (now !== entry.new && !isSecret) return refused('it has been changed since the run');
  const act = (): Promise<void> => {
    history.attempt((store) => (notePutBack(store, qube), store.remove('settings', qube)));
    return persistently(async () => {
      if ((await readSetting(admin, entry)) !== old) await writeSetting(admin, entry, old);
    });
  };
  return { kind: 'possible', act };
}

/** Each boot leaves a revision of the private volume, which is the only trace of use that dom0 can see. */
async function examineCreated(run: Run, past: PastRun, entry: EntryOf<'created'>, found: Qube): Promise<Finding> {
  const { admin, history } = run;
  const { qube } = entry;
  if (found.state !== 'Halted') return kept('it is running');
  if (found.klass === 'DispVM' || (await revisionsToKeep(admin, qube, 'private')) < 1)
    return kept('it keeps no revisions, so there is no telling whether it has been used');
  const unused = past.all('unused').findLast((each) => each.qube === qube)?.revision ?? '';
  const all = await listRevisions(admin, qube, 'private');
  if (withoutIdle(history.store, entry, 'private', all.slice(all.indexOf(unused) + 1)).length > 0)
    return kept('it has been started since the run made it');
  const cloned = past.all('cloned').find((each) => each.qube === qube);
  if (cloned && !(await findSame(run, cloned.source, cloned.sourceUuid)))
    return kept(`it holds the data of ${cloned.source}, which is gone`);
  const act = (): Promise<unknown> => {
    history.attempt((store) => notePutBack(store, qube));
    return persistently(() => admin.call('admin.vm.Remove', qube)).catch((error: unknown) => {
      if (!isQubesdError(error, 'QubesVMNotFoundError')) throw error;
    });
  };
  return { kind: 'possible', act };
}

/** Whether a step can be taken as things are now. It changes nothing. */
export function examine(run: Run, past: PastRun, { entry }: UndoStep): Promise<Finding> {
  return persistently(async () => {
    const found = await findSame(run, entry.qube, entry.uuid);
    if (!found)
      return (await findQube(run.admin, entry.qube)) ? refused('it is another qube now') : { kind: 'needless' };
    if (entry.type === 'root') return examineRoot(run, entry, found);
    return entry.type === 'setting' ? examineSetting(run, entry) : examineCreated(run, past, entry, found);
  });
}
