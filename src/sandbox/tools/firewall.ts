import { getRules, normaliseRule, setRules } from '../../qubesd/firewall.ts';
import { misuse, needQube, print, printTable, type Tool } from './tool.ts';

const UNNAMED = ['action', 'dsthost', 'proto', 'dstports'];

/** Words without a name are the action, the host, the protocol and the ports, in that order. */
function ruleOf(words: readonly string[]): string {
  const unnamed = UNNAMED.filter((key) => !words.some((word) => word.startsWith(`${key}=`)));
  const pairs = words.map((word) =>
    word.includes('=') ? word : `${unnamed.shift() ?? misuse(`unexpected '${word}'`)}=${word}`,
  );
  const isComment = (pair: string): number => Number(pair.startsWith('comment='));
  return normaliseRule(pairs.sort((a, b) => isComment(a) - isComment(b)).join(' '));
}

export const qvmFirewall: Tool = {
  usage: '[--raw] QUBE [list | reset | add [--before N] RULE | del (--rule-no N | RULE)]',
  flags: 'raw reload|r before= rule-no=',
  async run({ admin, words: [name, action = 'list', ...words], has, value }) {
    const { name: qube } = await needQube(admin, name);
    const rules = await getRules(admin, qube);
    const position = (text: string): number =>
      /^\d+$/.test(text) ? Number(text) : misuse(`'${text}' is no rule number`);
    if (action === 'list') {
      return has('raw')
        ? print(rules)
        : printTable([['NO', 'RULE'], ...rules.map((rule, index) => [String(index), rule])]);
    }
    if (action === 'reset') rules.splice(0, Infinity, 'action=accept');
    else if (action === 'add') rules.splice(position(value('before') ?? String(rules.length)), 0, ruleOf(words));
    else if (action === 'del') {
      const index = has('rule-no') ? position(value('rule-no') ?? '') : rules.indexOf(ruleOf(words));
      if (rules[index] === undefined) misuse(`${qube} has no such rule`);
      rules.splice(index, 1);
    } else misuse(`there is no action '${action}'`);
    await setRules(admin, qube, rules);
  },
};
