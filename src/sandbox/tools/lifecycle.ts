import { cloneQube, createQube } from '../../qubesd/create.ts';
import { setProperty } from '../../qubesd/properties.ts';
import { pairsOf } from '../../qubesd/qubes.ts';
import { CHOOSING, chosenQubes, misuse, needQube, type Tool } from './tool.ts';

export const qvmCreate: Tool = {
  usage: '--label LABEL [--class CLASS] [--template QUBE] [--property NAME=VALUE] QUBE',
  flags: 'class|C= standalone disp label|l= template|t= property|prop=',
  async run({ admin, words, has, value, values }) {
    const [name = misuse('name the qube'), extra] = words;
    if (extra !== undefined) misuse(`unrecognized argument: ${extra}`);
    const klass = has('standalone') ? 'StandaloneVM' : has('disp') ? 'DispVM' : (value('class') ?? 'AppVM');
    const label = value('label') ?? (has('disp') ? 'red' : misuse('--label option is mandatory'));
    const template = value('template');
    const adjust = async (): Promise<void> => {
      for (const [key, text] of pairsOf([`label=${label}`, ...values('property')]))
        await setProperty(admin, name, key, text);
    };
    if (klass !== 'StandaloneVM' || !template) return createQube(admin, { name, klass, label, template }, adjust);
    return cloneQube(admin, await needQube(admin, template), name, { standalone: true, adjust });
  },
};

export const qvmClone: Tool = {
  usage: '[--class StandaloneVM] QUBE NEW_NAME',
  flags: 'class|C=',
  async run({ admin, words, value }) {
    if (words.length !== 2) misuse('name a qube and its clone');
    const source = await needQube(admin, words[0]);
    const klass = value('class') ?? source.klass;
    const standalone = klass !== source.klass;
    if (standalone && klass !== 'StandaloneVM') misuse('the sandbox changes a class only to StandaloneVM');
    const name = words[1] ?? '';
    // Unlike a standalone that is based on a template, this one gets both volumes, even an app qube's root.
    const adjust = async (): Promise<void> => {
      for (const volume of standalone ? ['root', 'private'] : []) {
        const token = await admin.call('admin.vm.volume.CloneFrom', source.name, volume);
        await admin.call('admin.vm.volume.CloneTo', name, volume, token);
      }
    };
    await cloneQube(admin, source, name, { standalone, adjust });
  },
};

export const qvmRemove: Tool = {
  usage: '--force --all | QUBE...',
  flags: `${CHOOSING} force|f`,
  async run(invocation) {
    if (!invocation.has('force')) misuse('the sandbox asks no questions, so give --force');
    for (const { name } of await chosenQubes(invocation)) await invocation.admin.call('admin.vm.Remove', name);
  },
};
