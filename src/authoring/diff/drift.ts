import { hasDrifted, leftIn } from '../../dom0/history/drift.ts';
import { readSetting, type QubeSetting } from '../../dom0/history/settings.ts';
import type { Run } from '../../dom0/run/run.ts';
import type { QubeDiff, SettingDiff, TargetDiff } from './differences.ts';

async function markQube({ admin, history }: Run, diff: QubeDiff): Promise<QubeDiff> {
  const { name: qube, action, rules } = diff;
  const left = action === 'change' ? history.attempt((store) => leftIn(store, 'settings', qube)) : undefined;
  if (!left) return diff;
  async function driftOf(kind: QubeSetting['kind'], name: string): Promise<true | undefined> {
    const setting = { qube, kind, name };
    return (left?.size && hasDrifted(left, setting, await readSetting(admin, setting))) || undefined;
  }
  const marked = (kind: QubeSetting['kind'], settings: readonly SettingDiff[]): Promise<SettingDiff[]> =>
    Promise.all(settings.map(async (setting) => ({ ...setting, drift: await driftOf(kind, setting.name) })));
  return {
    ...diff,
    properties: await marked('property', diff.properties),
    features: await marked('feature', diff.features),
    rules: rules && { ...rules, drift: await driftOf('firewall', '') },
  };
}

/** Marks the files and settings that are no longer what qctl's last run left. The other differences come from the tree. */
export async function withDrift(run: Run, diff: TargetDiff): Promise<TargetDiff> {
  const drifted = run.history.drifted.get(diff.target);
  return {
    ...diff,
    files: diff.files.map((file) =>
      drifted?.has(file.path.replace(/(?<=.)\/+$/, '')) ? { ...file, drift: true } : file,
    ),
    qubes: await Promise.all(diff.qubes.map((qube) => markQube(run, qube))),
  };
}
