import { isQubesdError } from '../../qubesd/client.ts';
import { getFeature, getFeatures, getTags } from '../../qubesd/features.ts';
import { misuse, needQube, print, printTable, type Invocation, type Tool } from './tool.ts';

const UNSET = 'unset|default|delete|D';

const unlessAbsent = (error: unknown): void => {
  if (!isQubesdError(error, 'QubesFeatureNotFoundError', 'QubesTagNotFoundError')) throw error;
};

/** Lists, reads, sets or removes the features whose names start with `prefix`. */
async function edit(
  { admin, words, has }: Invocation,
  prefix: string,
  value: string | undefined,
  shown: (value: string) => string,
): Promise<number | void> {
  const [{ name: qube }, key] = [await needQube(admin, words[0]), words[1]];
  if (words.length > 3 || (has('unset') && words.length !== 2)) misuse('wrong number of arguments');
  if (key === undefined) {
    const features = await getFeatures(admin, qube, (name) => name.startsWith(prefix));
    return printTable([...features].map(([name, text]) => [name.slice(prefix.length), shown(text)]));
  }
  if (has('unset')) await admin.call('admin.vm.feature.Remove', qube, prefix + key).catch(unlessAbsent);
  else if (value !== undefined) await admin.call('admin.vm.feature.Set', qube, prefix + key, value);
  else {
    const found = await getFeature(admin, qube, prefix + key);
    if (found === undefined) return 1;
    print([shown(found)]);
  }
}

export const qvmFeatures: Tool = {
  usage: '[--unset] QUBE [FEATURE [VALUE]]',
  flags: UNSET,
  run: (invocation) => edit(invocation, '', invocation.words[2], (value) => value),
};

export const qvmService: Tool = {
  usage: '[--enable|--disable|--unset] QUBE [SERVICE [on|off]]',
  flags: `${UNSET} enable|e disable|d list|l`,
  run(invocation) {
    const word = invocation.has('enable') ? 'on' : invocation.has('disable') ? 'off' : invocation.words[2];
    if (word && !/^(1|yes|true|on|0|no|false|off)$/i.test(word)) misuse(`'${word}' is neither on nor off`);
    const value = word && (/^(1|yes|true|on)$/i.test(word) ? '1' : '');
    return edit(invocation, 'service.', value, (text) => (text ? 'on' : 'off'));
  },
};

export const qvmTags: Tool = {
  usage: 'QUBE [list [TAG] | add TAG... | del TAG...]',
  async run({ admin, words: [name, action = 'list', ...tags] }) {
    const { name: qube } = await needQube(admin, name);
    if (/^(list|ls|l)$/.test(action)) {
      const found = (await getTags(admin, qube)).filter((tag) => tags.length === 0 || tags.includes(tag));
      print(found);
      return found.length < tags.length ? 1 : 0;
    }
    const verb = /^(add|a|set)$/.test(action) ? 'Set' : /^(del|d|unset|u)$/.test(action) ? 'Remove' : undefined;
    if (!verb || tags.length === 0) misuse('give list, or add or del with tags');
    for (const tag of tags) await admin.call(`admin.vm.tag.${verb}`, qube, tag).catch(unlessAbsent);
    return 0;
  },
};
