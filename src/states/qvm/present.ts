import { arg } from '../../context/arg.ts';
import { defineState } from '../../context/define-state.ts';
import { change, failed, unchanged } from '../../context/plan.ts';
import { cloneQube, createQube } from '../../qubesd/create.ts';
import { setProperty } from '../../qubesd/properties.ts';
import { linesOf } from '../../qubesd/qubes.ts';
import { flagsArg } from '../../qvm/args.ts';
import { adminOf, checkNewName, findSubject, foresee, subjectOf } from '../../qvm/subject.ts';
import { copyAppMenus } from '../../qvm/tools.ts';

export const present = defineState({
  summary: 'Create a qube. One that exists is left as it is, whatever its settings.',
  dom0Only: true,
  args: {
    label: arg.string('Its colour. Needed to create it.'),
    template: arg.string('Its template. A standalone starts as a copy of it.'),
    class: arg.choice(['AppVM', 'TemplateVM', 'StandaloneVM', 'DispVM'], 'Its class.').default('AppVM'),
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
    if (await findSubject(context, name)) return unchanged(`[SKIP] A VM with the name '${name}' already exists.`);
    checkNewName(name);
    const admin = adminOf(context);
    const labels = linesOf(await admin.call('admin.label.List'));
    if (label === undefined || !labels.includes(label)) {
      return failed(`${name} needs a label${label ? ` other than '${label}'` : ''}; use one of: ${labels.join(', ')}`);
    }
    const klass = flags.has('hvm-template') ? 'TemplateVM' : flags.has('standalone') ? 'StandaloneVM' : args.class;
    const base = template ? await subjectOf(context, template) : undefined;
    const source = klass === 'StandaloneVM' ? base : undefined;

    const properties = new Map<string, string>();
    if (mem) properties.set('memory', String(mem));
    if (vcpus) properties.set('vcpus', String(vcpus));
    if (flags.has('hvm')) properties.set('virt_mode', 'hvm');
    if (flags.has('proxy') || flags.has('net')) properties.set('provides_network', 'True');
    if (flags.has('net')) properties.set('netvm', '');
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
