import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { equals } from '../../base/python/compare.ts';
import { deepCopy } from '../../base/python/data.ts';
import { PyDict } from '../../base/python/dict.ts';
import type { Value } from '../../base/python/value.ts';
import { WatchedDict } from '../../base/python/watched-dict.ts';
import { Settings } from '../../base/settings/settings.ts';
import type { Context } from '../../engine/context/context.ts';
import type { TargetEvent } from '../../engine/context/events.ts';
import { Memo } from '../../engine/context/memo.ts';
import { pillarRequests, type PillarRequest } from '../../engine/context/pillar-request.ts';
import { endPython } from '../../engine/extend/python/slot.ts';
import { decrypt } from '../../engine/sls/decrypt.ts';
import { mergePillars } from '../../engine/sls/merge-pillars.ts';
import type { TopEntry } from '../../engine/top/entries.ts';
import { findQube } from '../../qubesd/qubes.ts';
import { commonTop } from './common-top.ts';
import { decryptListedKeys } from './decrypt.ts';
import { PillarFiles } from './files.ts';
import { osGrains } from './os-grains.ts';
import { externalPillars, qubesKeys } from './qubes-keys.ts';
import { assignedPillar, pillarTop } from './top.ts';

function settingsFor({ settings }: Context, id: string, { pillarenv }: PillarRequest): Settings {
  const implied = settings.flag('pillarenv_from_saltenv') ? settings.string('saltenv') : undefined;
  return settings.with({ id, pillarenv: pillarenv ?? implied });
}

/** Renders the files once. Templates can change what they are given, so each pass gets copies of its own. */
async function renderPass(
  target: Context,
  known: PyDict,
  top: readonly TopEntry[] | undefined,
): Promise<{ parts: PyDict[]; read: Set<Value | undefined>; events: TargetEvent[] }> {
  const read = new Set<Value | undefined>();
  const events: TargetEvent[] = [];
  const context: Context = {
    ...target,
    settings: new Settings(deepCopy(target.settings.values)),
    grains: deepCopy(target.grains),
    pillar: new WatchedDict(deepCopy(known), (key) => read.add(key)),
    memo: new Memo(),
    emit: (event) => events.push(event),
  };
  const parts: PyDict[] = [];
  try {
    for (const [saltenv, assignments] of await assignedPillar(context, top ?? (await pillarTop(context)))) {
      parts.push(...(await new PillarFiles(context, saltenv, assignments).renderAll()));
    }
  } catch (error) {
    events.forEach(target.emit);
    if (error instanceof QctlError)
      error.headline = error.headline ? `pillar ${error.headline}` : 'the pillar did not render';
    throw error;
  } finally {
    endPython(context);
  }
  return { parts, read, events };
}

/** Salt renders twice, and the second pass sees what the first made. That is needed only if a file looked. */
async function compile(
  target: Context,
  external: PyDict,
  request: PillarRequest,
  isOneOfMany: boolean,
): Promise<PyDict> {
  const { settings } = target;
  const override = deepCopy(request.override ?? new PyDict());
  if (request.encrypted) await decrypt(target, override);
  const readsItself = request.readsItself === true || request.qube !== undefined || override.size > 0;
  const externalFirst = settings.flag('ext_pillar_first');
  const whole = (parts: readonly PyDict[]): PyDict => {
    const [before, after] = externalFirst ? [[external], []] : [[], [external]];
    return deepCopy(mergePillars(settings, [settings.dict('pillar'), ...before, ...parts, ...after, override]));
  };

  const known = readsItself || externalFirst ? whole([]) : new PyDict();
  const top = isOneOfMany ? await commonTop(target) : undefined;
  let pass = await renderPass(target, known, top);
  let pillar = whole(pass.parts);
  const differs = (key: Value | undefined): boolean =>
    key === undefined || pillar.has(key) !== known.has(key) || !equals(pillar.get(key) ?? null, known.get(key) ?? null);
  if (readsItself && [...pass.read].some(differs)) {
    pass = await renderPass(target, pillar, top);
    pillar = whole(pass.parts);
  }
  pass.events.forEach(target.emit);
  if (settings.flag('decrypt_pillar')) await decryptListedKeys(target, pillar);
  return pillar;
}

/** Renders a target's pillar in dom0. A qube's has no `master` key. `isOneOfMany` is for the qubes of a run. */
export async function renderPillar(dom0: Context, request: PillarRequest = {}, isOneOfMany = false): Promise<PyDict> {
  if (!dom0.dom0) throw new QctlError('the pillar can only be rendered in dom0');
  const { qubes: admin, pillarFiles } = dom0.dom0;
  const id = request.qube ?? dom0.id;
  const settings = settingsFor(dom0, id, request);
  const sources = externalPillars(settings);
  const qube = admin && (request.qube !== undefined || sources.length > 0) ? await findQube(admin, id) : undefined;
  const [external, system] = await Promise.all([
    admin && qube ? qubesKeys(admin, qube, sources) : new PyDict(),
    request.qube === undefined ? [] : osGrains(admin, qube),
  ]);
  const grains = dom0.grains.copy();
  for (const [key, value] of system) grains.set(key, value);
  grains.set('id', id);

  const pillar = await dom0.secrets.whileRenderingPillar(() =>
    compile({ ...dom0, id, settings, grains, files: pillarFiles }, external, request, isOneOfMany),
  );
  if (request.qube !== undefined) pillar.delete('master');
  else if (settings.flag('pillar_opts')) {
    const master = deepCopy(settings.values);
    master.delete('grains');
    pillar.set('master', master, settings.values.originOf('pillar_opts'));
  }
  pillarRequests.set(pillar, request);
  return pillar;
}
