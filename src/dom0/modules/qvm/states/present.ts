import { arg } from '../../../../engine/context/arg.ts';
import { defineState, type StateContext } from '../../../../engine/context/define-state.ts';
import { keywordsOf } from '../../../../engine/context/pairs.ts';
import { change, failed, unchanged, type Plan } from '../../../../engine/context/plan.ts';
import { cloneQube, createQube } from '../../../../qubesd/create.ts';
import { setProperty } from '../../../../qubesd/properties.ts';
import { linesOf } from '../../../../qubesd/qubes.ts';
import { flagsArg } from '../args.ts';
import { foreseeRefusal } from '../foresee-refusal.ts';
import { propertiesOf } from '../property-edits.ts';
import { adminOf, checkNewName, findSubject, foresee, subjectOf, type SubjectQube } from '../subject.ts';
import { copyAppMenus } from '../tools.ts';
import { foreseenLabels } from './label.ts';

/** Whether a `qvm.prefs` of this run, alone or in a `qvm.vm`, has the last word on a property. */
function isSetByPrefs({ state }: StateContext, name: string, property: string): boolean {
  const chunks = state.lowstate.filter((low) => low.get('state') === 'qvm' && low.get('name') === name);
  return chunks.some((low) =>
    (low.get('fun') === 'prefs' ? low : keywordsOf([low.get('prefs') ?? []].flat())).has(property),
  );
}

/** As in Qubes, a qube that exists is not changed. But a tree that believes it to be another qube is told. */
async function leaveAlone(
  context: StateContext,
  qube: SubjectQube,
  declared: Readonly<Record<string, string | undefined>>,
): Promise<Plan> {
  const properties = await propertiesOf(qube);
  const lines = [`[SKIP] A VM with the name '${qube.name}' already exists.`];
  for (const [key, wanted] of Object.entries(declared)) {
    const actual = key === 'class' ? qube.klass : properties.get(key)?.value;
    if (!wanted || !actual || actual === wanted || isSetByPrefs(context, qube.name, key)) continue;
    const message = `${qube.name} has the ${key} ${actual}, not ${wanted}; qvm.present does not change a qube that exists`;
    const hint = key === 'class' ? 'Remove the qube to have it made again.' : `Set its ${key} with qvm.prefs.`;
    const location = context.state.low.originOf(key) ?? context.state.location;
    context.emit({ type: 'warning', diagnostic: { message, hint, location } });
    lines.push(`${message}.`);
  }
  return unchanged(lines.join('\n'));
}

export const present = defineState({
  summary: 'Create a qube. One that exists is left as it is, with a warning if its template, label or class differs.',
  dom0Only: true,
  args: {
    label: arg.string('Its colour. Needed to create it.'),
    template: arg.string('Its template. A standalone starts as a copy of it.'),
    class: arg.choice(['AppVM', 'TemplateVM', 'StandaloneVM', 'DispVM'], 'Its class; `AppVM` if not given.'),
    mem: arg.integer('Its memory at start, in MiB.'),
    vcpus: arg.integer('Its number of CPUs.'),
    flags: flagsArg({
      proxy: 'it provides a network.',
      net: 'it provides a network, and has no netvm.',
      hvm: 'it is fully virtualised.',
      standalone: 'it is a standalone.',
      'hvm-template': 'it is a template.',
    }),
    'root-copy-from': arg.unsupported('Use qvm-create --root-copy-from in a cmd.run state.'),
    'root-move-from': arg.unsupported('Use qvm-create --root-move-from in a cmd.run state.'),
  },
  async plan({ name, label, template, mem, vcpus, ...args }, context) {
    const flags = args.flags.read(context);
    const declared = flags.has('hvm-template') ? 'TemplateVM' : flags.has('standalone') ? 'StandaloneVM' : args.class;
    const found = await findSubject(context, name);
    if (found) return leaveAlone(context, found, { class: declared, template, label });
    checkNewName(name);
    const admin = adminOf(context);
    const labels = [...linesOf(await admin.call('admin.label.List')), ...context.memo.of(foreseenLabels)];
    if (label === undefined || !labels.includes(label)) {
      return failed(`${name} needs a label${label ? ` other than '${label}'` : ''}; use one of: ${labels.join(', ')}`);
    }
    const klass = declared ?? 'AppVM';
    const base = template ? await subjectOf(context, template) : undefined;
    if (template) await foreseeRefusal(context, { name, klass }, 'template', template);
    const source = klass === 'StandaloneVM' ? base : undefined;

    const properties = new Map<string, string>();
    if (mem) properties.set('memory', String(mem));
    if (vcpus) properties.set('vcpus', String(vcpus));
    if (flags.has('hvm')) properties.set('virt_mode', 'hvm');
    if (flags.has('proxy') || flags.has('net')) properties.set('provides_network', 'True');
    if (flags.has('net')) properties.set('netvm', '');
    for (const [key, value] of properties) await foreseeRefusal(context, { name, klass }, key, value);
    const known = new Map([...properties, ['label', label]]);
    if (template && !source) known.set('template', template);
    foresee(context, name, { name, klass, state: 'Halted', admin, readFrom: source?.readFrom, properties: known });

    const setProperties = async (): Promise<void> => {
      for (const [key, value] of properties) await setProperty(admin, name, key, value);
    };
    const create = (): Promise<void> => {
      if (!source) return createQube(admin, { name, klass, label, template }, setProperties);
      properties.set('label', label);
      const adjust = (): Promise<void> => setProperties().then(() => copyAppMenus(context, source.name, name));
      return cloneQube(admin, source, name, { standalone: true, adjust });
    };
    return change({ [name]: { old: null, new: klass } }, create, {
      would: `${name} would be created`,
      done: `${name} was created`,
    });
  },
});
