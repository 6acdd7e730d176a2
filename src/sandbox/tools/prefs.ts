import { getGlobalProperties, getProperties } from '../../qubesd/properties.ts';
import { misuse, needQube, print, printTable, type Invocation, type Tool } from './tool.ts';

const FLAGS = 'get|g set|s default|D hide-default force-root';

async function prefs(
  { admin, has }: Invocation,
  qube: string | undefined,
  [key, value, extra]: readonly string[],
): Promise<void> {
  if (extra !== undefined) misuse(`unrecognized argument: ${extra}`);
  const properties = await (qube ? getProperties(admin, qube) : getGlobalProperties(admin));
  if (key === undefined) {
    const shown = [...properties].filter(([, { inherited }]) => !inherited || !has('hide-default'));
    return printTable(shown.map(([name, found]) => [name, found.inherited ? 'D' : '-', found.value]).sort());
  }
  const name = key.replaceAll('-', '_');
  const found = properties.get(name) ?? misuse(`no such property: '${name}'`);
  const prefix = qube ? 'admin.vm.property' : 'admin.property';
  if (has('default')) await admin.call(`${prefix}.Reset`, qube, name);
  else if (value === undefined) print(found.value === '' && found.type !== 'str' ? [] : [found.value]);
  else await admin.call(`${prefix}.Set`, qube, name, found.type === 'vm' && /^none$/i.test(value) ? '' : value);
}

export const qubesPrefs: Tool = {
  usage: '[--default] [PROPERTY [VALUE]]',
  flags: FLAGS,
  run: (invocation) => prefs(invocation, undefined, invocation.words),
};

export const qvmPrefs: Tool = {
  usage: '[--default] QUBE [PROPERTY [VALUE]]',
  flags: FLAGS,
  async run(invocation) {
    const [name, ...rest] = invocation.words;
    return prefs(invocation, (await needQube(invocation.admin, name)).name, rest);
  },
};
