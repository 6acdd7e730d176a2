import type { AdminClient } from './client.ts';
import { followEvents } from './events.ts';
import { restoreDisposable, saveDisposables, type SavedDisposable } from './named-disposables.ts';
import { persistently } from './persist.ts';
import { listQubes } from './qubes.ts';

/** Settings change in bursts. */
const SAVE_AFTER_MS = 100;
const CHANGES_A_QUBE = /^(property-|domain-(add|shutdown|feature-|tag-)|device-|firewall-)/;

/**
 * For the starts that are not qctl's own: a command's, or the updates proxy's. Resolves to the way to stop watching,
 * which makes again each named disposable that a failed start has deleted meanwhile, and tells `onRestored` why.
 */
export async function watchDisposables(
  admin: AdminClient,
  onRestored: (name: string, reason: string) => void,
): Promise<() => Promise<void>> {
  const saved = new Map<string, SavedDisposable>();
  const [failures, changed] = [new Map<string, string>(), new Set<string | undefined>()];
  async function save(wanted: (name: string) => boolean): Promise<void> {
    const qubes = (await listQubes(admin)).filter(({ name }) => wanted(name));
    for (const disposable of await saveDisposables(admin, qubes)) saved.set(disposable.name, disposable);
  }
  let saving = save(() => true);
  await saving;

  let timer: NodeJS.Timeout | undefined;
  function saveChanged(): void {
    const names = new Set(changed);
    changed.clear();
    // Where that fails, the copy from before is the best there is.
    saving = saving.then(() => save((name) => names.has(name))).catch(() => undefined);
  }
  const stop = await followEvents(admin, ({ subject, name, details }) => {
    if (name === 'domain-start-failed') failures.set(subject, details.reason ?? '');
    // Whoever has made it again is also free to remove it.
    if (name === 'domain-add') failures.delete(details.vm ?? '');
    if (!CHANGES_A_QUBE.test(name)) return;
    if (changed.size === 0) timer = setTimeout(saveChanged, SAVE_AFTER_MS);
    for (const qube of [subject, details.vm, details.newvalue, details.oldvalue]) changed.add(qube);
  });

  return async () => {
    // The events of a deletion come before the answer that shows it.
    await persistently(() => listQubes(admin)).finally(() => {
      stop();
      clearTimeout(timer);
    });
    await saving;
    for (const [name, reason] of failures) {
      const disposable = saved.get(name);
      if (disposable && (await restoreDisposable(admin, disposable))) onRestored(name, reason);
    }
  };
}
