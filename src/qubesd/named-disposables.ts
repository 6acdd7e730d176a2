// qubesd deletes a disposable whose start fails, even a named one such as sys-usb. A named disposable has no data of its
// own, so its settings and what refers to it are all of it.
import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { describeError } from '../base/diagnostics/format.ts';
import { isQubesdError, type AdminClient } from './client.ts';
import { persistently } from './persist.ts';
import { getGlobalProperties, getProperties, getProperty, setProperty, type Property } from './properties.ts';
import { readSettings, writeSettings, type QubeSettings } from './qube-settings.ts';
import { findQube, listQubes, type Qube } from './qubes.ts';

/** Begins the names of qctl's own disposables, which are made before they can be marked as temporary. */
export const OWN_PREFIX = 'disp-qctl-';

/** A property that is set to a qube. A global one has no holder. */
interface QubeReference {
  readonly holder?: string;
  readonly property: string;
  readonly value: string;
}

export interface SavedDisposable {
  readonly name: string;
  readonly settings: QubeSettings;
  readonly references: readonly QubeReference[];
}

async function allReferences(admin: AdminClient): Promise<QubeReference[]> {
  const among = (properties: Iterable<[string, Property]>, holder?: string): QubeReference[] =>
    [...properties].flatMap(([property, { type, inherited, value }]) =>
      type === 'vm' && !inherited ? [{ holder, property, value }] : [],
    );
  const references = among(await getGlobalProperties(admin));
  for (const { name } of await listQubes(admin)) {
    const properties = await getProperties(admin, name).catch((error: unknown) => {
      if (!isQubesdError(error, 'QubesVMNotFoundError')) throw error;
    });
    references.push(...among(properties ?? [], name));
  }
  return references;
}

/** Saves those of these qubes that are halted, named disposables. */
export async function saveDisposables(admin: AdminClient, qubes: readonly Qube[]): Promise<SavedDisposable[]> {
  const saved: SavedDisposable[] = [];
  let all: QubeReference[] | undefined;
  for (const { name } of qubes.filter(({ klass, state }) => klass === 'DispVM' && state === 'Halted')) {
    try {
      if (name.startsWith(OWN_PREFIX) || (await getProperty(admin, name, 'auto_cleanup')).value === 'True') continue;
      all ??= await allReferences(admin);
      const references = all.filter(({ value }) => value === name);
      saved.push({ name, settings: await readSettings(admin, name), references });
    } catch (error) {
      if (!isQubesdError(error, 'QubesVMNotFoundError')) throw error;
    }
  }
  return saved;
}

/** Makes the disposable again if it is gone, and tells whether it was. */
export async function restoreDisposable(admin: AdminClient, saved: SavedDisposable): Promise<boolean> {
  const { name, settings, references } = saved;
  if (await persistently(() => findQube(admin, name))) return false;
  const [template, label] = ['template', 'label'].map((key) => settings.properties.get(key));
  await persistently(async () => {
    if (!(await findQube(admin, name)))
      await admin.call('admin.vm.Create.DispVM', 'dom0', template, `name=${name} label=${label}`);
    await writeSettings(admin, name, settings);
    for (const { holder, property } of references) {
      await (holder
        ? setProperty(admin, holder, property, name)
        : admin.call('admin.property.Set', 'dom0', property, name));
    }
  }).catch((error: unknown) => {
    const had = [...settings.properties, ...settings.features].map(([key, value]) => `${key}=${value}`).join(' ');
    const hint = `It had: ${had}\nIts tags: ${settings.tags.join(' ')}\nIts rules: ${settings.rules.join('; ')}`;
    throw new QctlError(`qubesd deleted ${name}, which could not be made whole again: ${describeError(error)}`, {
      hint,
    });
  });
  return true;
}
