import { isQubeName } from '../../qubesd/qubes.ts';
import type { ExportedMachine, ExportedQube } from './machine.ts';
import { hasOwnSystem } from './set-by-qubes.ts';
import type { ExportedTree } from './tree.ts';
import { items, state, type Entry } from './yaml.ts';

const COMMENT = `The templates and standalones are made here, before any has settings that a copy would get.
Qubes does not record what a clone was made from, so each is a copy of the template that it goes back to.`;

/** The template that qvm-template installed, which this qube is or is a copy of. A clone keeps the feature. */
function originOf({ name, klass, settings }: ExportedQube): string | undefined {
  const untrusted = settings.features.get('template-name');
  if (untrusted !== undefined) return isQubeName(untrusted) ? untrusted : undefined;
  return klass === 'TemplateVM' && settings.properties.get('installed_by_rpm') === 'True' ? name : undefined;
}

function installArguments(name: string, { settings }: ExportedQube): Entry[] {
  const untrusted = settings.features.get('template-reponame') ?? '';
  const isOtherRepository = /^\w[\w.-]*$/.test(untrusted) && untrusted !== 'qubes-templates-itl';
  return [['name', name], ...(isOtherRepository ? [['fromrepo', untrusted] as const] : [])];
}

function creationOf({ name, klass, properties }: ExportedQube, source?: string): Entry {
  if (source && klass === 'TemplateVM') return state(`${name}-clone`, 'qvm.clone', Object.entries({ name, source }));
  const label = properties.get('label')?.value ?? 'black';
  const args = { name, class: klass, label, ...(source && { template: source }) };
  return state(`${name}-present`, 'qvm.present', Object.entries(args));
}

/** The states for one installed template and its copies. One that this machine has no more is borrowed for them. */
function familyOf(origin: string, members: readonly ExportedQube[], { all }: ExportedMachine): Entry[] {
  const copies = members.filter(({ name }) => name !== origin);
  const id = `${origin}-installed`;
  const install = installArguments(origin, members.find(({ name }) => name === origin) ?? members[0]!);
  const creations = copies.map((copy) => creationOf(copy, origin));
  if (all.has(origin)) return [state(id, 'qvm.template_installed', install), ...creations];
  const exist = copies.map(({ name }) => new Map(Object.entries({ fun: 'qvm.check', vmname: name })));
  return [
    state(id, 'qvm.template_installed', [...install, ['unless', exist]]),
    ...creations,
    state(`${origin}-removed`, 'qvm.absent', Object.entries({ name: origin, onchanges: items([['qvm', id]]) })),
  ];
}

/** Writes `templates.sls`, if there is a qube with a system of its own. */
export function addTemplates(tree: ExportedTree, machine: ExportedMachine, include: readonly string[]): void {
  const families = new Map<string, ExportedQube[]>();
  const blank: ExportedQube[] = [];
  const isSource = (name: string): boolean => {
    const exported = machine.qubes.get(name);
    return (
      (machine.all.get(name)?.klass ?? 'TemplateVM') === 'TemplateVM' && (!exported || originOf(exported) === name)
    );
  };
  for (const qube of machine.qubes.values()) {
    if (!hasOwnSystem(qube.klass)) continue;
    const origin = originOf(qube);
    if (origin && isSource(origin)) families.set(origin, [...(families.get(origin) ?? []), qube]);
    else blank.push(qube);
  }
  for (const { name } of blank)
    tree.warnings.push(
      `${name} goes back to no template that can be installed, so a new machine gets it with a blank disk`,
    );
  const states = [
    ...[...families].flatMap(([origin, members]) => familyOf(origin, members, machine)),
    ...blank.map((qube) => creationOf(qube)),
  ];
  if (states.length > 0) tree.addSls('dom0', 'templates', [['include', include], ...states], COMMENT);
}
