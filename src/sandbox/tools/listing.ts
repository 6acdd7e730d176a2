import { getTags } from '../../qubesd/features.ts';
import { getProperties } from '../../qubesd/properties.ts';
import { listQubes, type Qube } from '../../qubesd/qubes.ts';
import { QUBE_PROPERTIES } from '../model/property-table.ts';
import { misuse, print, printTable, type Invocation, type Tool } from './tool.ts';

const STATES = ['running', 'paused', 'halted'];

async function rowOf({ admin }: Invocation, qube: Qube, fields: readonly string[]): Promise<string[]> {
  const properties = await getProperties(admin, qube.name);
  return fields.map((field) => {
    const name = field
      .toLowerCase()
      .replaceAll('-', '_')
      .replace(/^class$/, 'klass');
    if (name === 'state') return qube.state;
    if (!Object.hasOwn(QUBE_PROPERTIES, name)) misuse(`the sandbox does not support the field ${field}`);
    return properties.get(name)?.value || '-';
  });
}

export const qvmLs: Tool = {
  usage:
    '[--raw-list|--raw-data] [--fields A,B] [--running|--paused|--halted] [--tags TAG...] [--class CLASS...] [QUBE...]',
  flags: `${STATES.join(' ')} raw-list raw-data no-spinner all exclude= fields|O= tags... class...`,
  async run(invocation) {
    const { admin, words, has, value, values } = invocation;
    const all = await listQubes(admin);
    for (const word of words) if (!all.some(({ name }) => name === word)) misuse(`no such domain: '${word}'`);
    const allows = (wanted: readonly string[], ...found: string[]): boolean =>
      wanted.length === 0 || wanted.some((one) => found.includes(one));
    const fields = has('raw-list') ? ['name'] : (value('fields') ?? 'name,state,class,label,template,netvm').split(',');
    const rows = [];
    for (const qube of all) {
      if (!allows(words, qube.name) || values('exclude').includes(qube.name)) continue;
      if (!allows(STATES.filter(has), qube.state.toLowerCase()) || !allows(values('class'), qube.klass)) continue;
      if (has('tags') && !allows(values('tags'), ...(await getTags(admin, qube.name)))) continue;
      rows.push(await rowOf(invocation, qube, fields));
    }
    if (has('raw-list') || has('raw-data')) print(rows.map((row) => row.join('|')));
    else printTable([fields.map((field) => field.toUpperCase()), ...rows]);
  },
};

export const qvmCheck: Tool = {
  usage: '[--quiet] [--running] [--paused] [--template] [--networked] QUBE...',
  flags: 'running paused template networked',
  async run({ admin, words, has }) {
    if (words.length === 0) misuse('name a qube');
    const all = await listQubes(admin);
    let passed = 0;
    for (const name of words) {
      const qube = all.find((one) => one.name === name);
      const netvm = qube && has('networked') && (await getProperties(admin, name)).get('netvm')?.value;
      const facts = {
        running: qube?.state !== 'Halted',
        paused: qube?.state === 'Paused',
        template: qube?.klass === 'TemplateVM',
        networked: Boolean(netvm),
      };
      const asked = Object.entries(facts).filter(([flag]) => has(flag));
      const holds = qube !== undefined && asked.every(([, fact]) => fact);
      const what = asked.map(([flag]) => flag).join(', ') || 'exists';
      if (!has('quiet'))
        process.stderr.write(`qvm-check: ${name}: ${!qube ? 'non-existent!' : holds ? what : `not ${what}`}\n`);
      if (holds) passed++;
    }
    return passed === words.length ? 0 : passed === 0 ? 1 : 3;
  },
};
