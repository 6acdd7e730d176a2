import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';

export const ACTIONS = ['allow', 'ask', 'deny'] as const;
export type PolicyAction = (typeof ACTIONS)[number];

export const DECIDED: Readonly<Record<PolicyAction, string>> = { allow: 'allowed', ask: 'asked', deny: 'denied' };

/** One line of a policy file. `text` has one space between its words. */
export interface PolicyLine {
  readonly file: string;
  readonly line?: number;
  readonly text?: string;
}

export interface PolicyRule extends PolicyLine {
  /** `*` stands for any. */
  readonly service: string;
  /** With its `+`, or `*`. */
  readonly argument: string;
  readonly source: string;
  readonly target: string;
  readonly action: PolicyAction;
  /** Such as `target` and `user`. */
  readonly parameters: ReadonlyMap<string, string>;
  /** It stands in one of the files that Qubes' own packages install. */
  readonly isStock: boolean;
}

const PARAMETERS: Readonly<Record<PolicyAction, readonly string[]>> = {
  allow: ['target', 'user', 'notify', 'autostart'],
  ask: ['target', 'default_target', 'user', 'notify', 'autostart'],
  deny: ['notify'],
};

/** What may stand for a qube in each place, beside its name. One that ends in a colon takes a name after it. */
const SOURCES = ['*', '@adminvm', '@anyvm', '@type:', '@tag:', '@dispvm:', '@dispvm:@tag:'];
const TARGETS = [...SOURCES, '@default', '@dispvm'];
const REDIRECTS = ['@adminvm', '@dispvm', '@dispvm:'];

export const SERVICE_NAME = /^[\w.+-]*$/;

function refuse(message: string, hint?: string): never {
  throw new QctlError(message, { hint });
}

/** Splits `@tag:work` into `@tag:` and `work`. A qube's name has no keyword, and `@anyvm` no name. */
export function splitToken(token: string): [keyword: string, name: string] {
  const keyword = /^(@dispvm:@tag:|@\w+:|@.*|\*$)/s.exec(token)?.[0] ?? '';
  return [keyword, token.slice(keyword.length)];
}

function checkToken(token: string, role: string, keywords: readonly string[]): void {
  const [keyword, name] = splitToken(token);
  const takesName = keyword === '' || keyword.endsWith(':');
  if ((keyword === '' || keywords.includes(keyword)) && (!takesName || /^[^@]/.test(name))) return;
  const near = TARGETS.includes(keyword) ? undefined : didYouMean(keyword, keywords);
  const all = keywords.map((each) => each.replace(/:$/, ':NAME')).join(', ');
  refuse(`'${token}' cannot be ${role}`, near ?? `Write a qube's name, or one of ${all}.`);
}

export function checkService(service: string, argument: string): void {
  if (service.startsWith('\ufeff')) refuse('the line starts with a byte order mark', 'Save the file without one.');
  if (service !== '*' && (!SERVICE_NAME.test(service) || service.includes('+')))
    refuse(`'${service}' cannot be a service`, "Use letters, digits, '_', '.' and '-'. The argument is the next word.");
  if (argument === '*') return;
  if (!SERVICE_NAME.test(argument) || !argument.startsWith('+'))
    refuse(`'${argument}' cannot be an argument`, "The second word is '*' for any, '+' for none, or '+NAME'.");
  if (service === '*') refuse("the service '*' takes only the argument '*'");
}

function parseParameters(action: PolicyAction, words: readonly string[]): Map<string, string> {
  const parameters = new Map<string, string>();
  const known = PARAMETERS[action];
  for (const word of words) {
    if (word.startsWith('#')) refuse('a comment cannot follow a rule', 'Give it a line of its own.');
    const [, key = '', value = ''] = /^([^=]*)=(.*)$/s.exec(word) ?? refuse(`'${word}' is not KEY=VALUE`);
    if (!known.includes(key))
      refuse(`${action} has no parameter '${key}'`, didYouMean(key, known) ?? `It takes ${known.join(', ')}.`);
    if (parameters.has(key)) refuse(`'${key}' is given twice`);
    if (key.endsWith('target')) checkToken(value, `the value of ${key}=`, REDIRECTS);
    else if (key !== 'user' && value !== 'yes' && value !== 'no') refuse(`${key}= must be yes or no, not '${value}'`);
    parameters.set(key, value);
  }
  return parameters;
}

/** Throws where Qubes' parser would. */
export function parseRule(words: readonly string[]): Omit<PolicyRule, keyof PolicyLine | 'isStock'> {
  const [service = '', argument = '*', source = '', target = '', word, ...rest] = words;
  const shape = 'A rule is SERVICE ARGUMENT SOURCE TARGET ACTION [KEY=VALUE...].';
  if (word === undefined && !service.startsWith('\ufeff')) {
    const misspelt = words.length === 4 && !/^[*+]/.test(argument) ? " Write '*' for any argument." : '';
    refuse('the rule has too few words', shape + misspelt);
  }
  checkService(service, argument);
  checkToken(source, 'a source', SOURCES);
  checkToken(target, 'a target', TARGETS);
  const action =
    ACTIONS.find((each) => each === word) ??
    refuse(`'${word}' is not an action`, didYouMean(word!, ACTIONS) ?? 'Write allow, ask or deny, and then a space.');
  const parameters = parseParameters(action, rest);
  if (target === '@default' && action === 'allow' && !parameters.has('target'))
    refuse('a rule that allows @default must say where the call goes', 'Add target=QUBE.');
  return { service, argument, source, target, action, parameters };
}

/** Throws unless a qube could ask for this. */
export function checkCall(service: string, target: string): void {
  if (!SERVICE_NAME.test(service) || !/^[^+]/.test(service))
    refuse(
      `'${service}' cannot be a service`,
      "Write SERVICE or SERVICE+ARGUMENT in letters, digits, '_', '.' and '-'.",
    );
  checkToken(target, 'the target of a call', [...REDIRECTS, '@default']);
}
