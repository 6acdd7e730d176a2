import { QctlError, QctlErrors, type Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { fnmatch, isGlob } from '../../base/python/fnmatch.ts';
import { getFeature, getTags } from '../../qubesd/features.ts';
import type { Qube } from '../../qubesd/qubes.ts';
import { runOf } from '../power/disposables.ts';
import type { Selection } from '../run/events.ts';
import type { Inventory } from './inventory.ts';

const TAG = '@tag:';
const CLASS_FLAGS = { TemplateVM: 'templates', StandaloneVM: 'standalones', AppVM: 'app' } as const;

const isPattern = (word: string): boolean => word.startsWith(TAG) || isGlob(word);
const isConfigurable = ({ klass }: Qube): boolean => klass !== 'AdminVM' && klass !== 'RemoteVM';

function selectedByClass({ klass }: Qube, selection: Selection): boolean {
  const flag = CLASS_FLAGS[klass as keyof typeof CLASS_FLAGS] as keyof Selection | undefined;
  return flag !== undefined && (selection.all === true || selection[flag] === true);
}

/** Preloaded disposables, and those in which workers run. */
async function isInternal({ admin }: Inventory, { name, klass }: Qube): Promise<boolean> {
  return (
    klass === 'DispVM' &&
    ((await runOf(admin, name)) !== undefined || Boolean(await getFeature(admin, name, 'internal')))
  );
}

async function matching(inventory: Inventory, word: string, among: Iterable<Qube>): Promise<Qube[]> {
  const matches = async ({ name }: Qube): Promise<boolean> =>
    word.startsWith(TAG)
      ? (await getTags(inventory.admin, name)).includes(word.slice(TAG.length))
      : fnmatch(name, word);
  const found: Qube[] = [];
  for (const qube of among) if (await matches(qube)) found.push(qube);
  return found;
}

function checkNames({ qubes }: Inventory, words: readonly string[]): void {
  const [first, ...others] = words
    .filter((word) => !isPattern(word) && !qubes.has(word))
    .map((name): Diagnostic => {
      const hint = didYouMean(name, qubes.keys()) ?? "'qvm-ls' lists the qubes.";
      return { message: `there is no qube '${name}'`, hint };
    });
  if (first) throw new QctlErrors([first, ...others]);
}

/** The selected qubes but dom0, by name. A name that is no qube's, or a target that matches none, is an error. */
export async function selectQubes(inventory: Inventory, selection: Selection): Promise<Qube[]> {
  const { targets = [], exclude = [] } = selection;
  checkNames(inventory, [...targets, ...exclude]);
  const all = [...inventory.qubes.values()];
  const selected = new Set(all.filter((qube) => selectedByClass(qube, selection) || targets.includes(qube.name)));
  const remote = [...selected].find(({ klass }) => klass === 'RemoteVM');
  if (remote) throw new QctlError(`${remote.name} is a qube on another machine, which cannot be configured from here`);
  for (const pattern of targets.filter(isPattern)) {
    const found = await matching(inventory, pattern, all);
    if (found.length === 0) throw new QctlError(`no qube matches '${pattern}'`, { hint: "'qvm-ls' lists the qubes." });
    for (const qube of found) if (!(await isInternal(inventory, qube))) selected.add(qube);
  }
  for (const word of exclude) for (const qube of await matching(inventory, word, selected)) selected.delete(qube);
  return all.filter((qube) => selected.has(qube) && isConfigurable(qube));
}

/** A qube that dom0's pass is yet to make is left out, and is no error here. */
export async function existingTargets(inventory: Inventory, selection: Selection): Promise<string[]> {
  const exclude = selection.exclude?.filter((word) => /[*?[@]/.test(word) || inventory.qubes.has(word));
  const parts = [{ ...selection, targets: [] }, ...(selection.targets ?? []).map((word) => ({ targets: [word] }))];
  const names = new Set<string>();
  for (const part of parts) {
    for (const { name } of await selectQubes(inventory, { ...part, exclude }).catch(() => [])) names.add(name);
  }
  return [...names];
}
