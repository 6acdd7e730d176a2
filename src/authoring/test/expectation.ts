import { QctlError, type SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import { ACTIONS, checkCall, DECIDED, type PolicyAction } from '../../dom0/policy/rule.ts';
import { isQubeName } from '../../qubesd/qubes.ts';
import type { Field } from './field.ts';

/** What a file or a command's output must say. */
export interface TextWishes {
  /** The whole text, but for newlines at its end. */
  readonly is?: string;
  readonly contains: readonly string[];
  readonly lacks: readonly string[];
}

export interface FileWish extends TextWishes {
  readonly kind: 'file';
  readonly absent: boolean;
  readonly mode?: number;
  readonly owner?: string;
}

export interface CommandWish extends TextWishes {
  readonly kind: 'command';
  readonly status: number;
  readonly user?: string;
}

/** Something that qubesd keeps for a qube. */
export interface SettingWish {
  readonly kind: 'property' | 'feature' | 'tag';
  readonly absent: boolean;
  readonly is?: string;
}

/** What the policy does with a call that the qube makes. */
export interface CallWish {
  readonly kind: 'call';
  readonly to: string;
  readonly is: PolicyAction;
  /** Where an allowed call goes. */
  readonly reaches?: string;
}

type Wish = FileWish | CommandWish | SettingWish | CallWish;

export type Expectation = Wish & {
  readonly qube: string;
  /** The path, the command line, the service, or the name of the setting. */
  readonly subject: string;
  readonly location: SourceLocation;
};

const KEYS = {
  file: ['is', 'contains', 'lacks', 'mode', 'owner', 'absent'],
  command: ['status', 'is', 'contains', 'lacks', 'user'],
  property: ['is'],
  feature: ['is', 'absent'],
  tag: ['absent'],
  call: ['to', 'is', 'reaches'],
} as const;

type ExpectationKind = keyof typeof KEYS;
type Keys = Partial<Record<ExpectationKind | (typeof KEYS)[ExpectationKind][number], Field>>;

const KINDS = Object.keys(KEYS) as ExpectationKind[];

function kindOf(item: Field): ExpectationKind {
  const start = `Start it with one of: ${KINDS.map((kind) => `'- ${kind}:'`).join(', ')}.`;
  const fields = item.value instanceof PyDict ? item.entries('an expectation') : [];
  const [first, second] = fields.filter(({ name }) => KINDS.includes(name as ExpectationKind));
  second?.fail(`one expectation cannot be about a ${first?.name} and a ${second.name}`, "Start another with '- '.");
  if (first) return first.name as ExpectationKind;
  const near = fields.map(({ name }) => didYouMean(name, KINDS)).find(Boolean);
  return item.fail('this expectation does not say what it is about', near ?? start);
}

function textWishes({ is, contains, lacks }: Keys): TextWishes {
  return { is: is?.value === '' ? '' : is?.text(), contains: contains?.texts() ?? [], lacks: lacks?.texts() ?? [] };
}

function modeOf(field: Field): number {
  const digits = str(field.value);
  return /^0?[0-7]{1,4}$/.test(digits) ? parseInt(digits, 8) : field.fail("'mode' must be octal, such as '0644'");
}

function statusOf(field: Field): number {
  const { value } = field;
  return typeof value === 'number' && value >= 0 && value <= 255 ? value : field.fail("'status' must be from 0 to 255");
}

/** As qubesd writes it: a property is `True` or `False`, and a feature is `1` or empty. */
function settingText(kind: ExpectationKind, field: Field): string {
  const { value } = field;
  if (value === null || value === '') return '';
  if (typeof value === 'boolean' && kind === 'feature') return value ? '1' : '';
  return typeof value === 'object' ? field.text() : str(value);
}

function callWish({ to, is, reaches }: Keys, subject: Field): CallWish {
  const words = "'is: allowed', 'is: asked' or 'is: denied'";
  if (!to) return subject.fail('this call has no target', "Add 'to: QUBE', or to: '@default'.");
  if (!is) return subject.fail('this call has no outcome to be compared with', `Add ${words}.`);
  const action = ACTIONS.find((each) => [each, DECIDED[each]].includes(is.text()));
  if (!action) return is.fail(`a call cannot be '${is.text()}'`, `Write ${words}.`);
  if (action !== 'allow') reaches?.fail("only a call that is allowed 'reaches' a qube");
  try {
    checkCall(subject.text(), to.text());
  } catch (error) {
    if (error instanceof QctlError) error.location ??= subject.location;
    throw error;
  }
  return { kind: 'call', to: to.text(), is: action, reaches: reaches?.text() };
}

function wishOf(kind: ExpectationKind, keys: Keys, subject: Field): Wish {
  if (kind === 'call') return callWish(keys, subject);
  const absent = keys.absent?.flag() ?? false;
  const other = Object.values(keys).find((field) => field !== subject && field !== keys.absent);
  if (absent) other?.fail(`'${other.name}' cannot be checked of a ${kind} that is absent`, 'Leave one of the two out.');
  if (kind === 'command') {
    return { kind, ...textWishes(keys), status: keys.status ? statusOf(keys.status) : 0, user: keys.user?.text() };
  }
  if (kind === 'file') {
    if (!subject.text().startsWith('/')) subject.fail("'file' must be an absolute path", 'Write it from /.');
    return { kind, ...textWishes(keys), absent, mode: keys.mode && modeOf(keys.mode), owner: keys.owner?.text() };
  }
  if (kind === 'property' && !keys.is)
    subject.fail('this property has no value to be compared with', "Add 'is: VALUE'.");
  return { kind, absent, is: keys.is && settingText(kind, keys.is) };
}

/** Reads `expect`: a list of expectations under the name of each qube. */
export function readExpectations(expect: Field | undefined): Expectation[] {
  return (expect?.entries("the names of qubes, each with a list: 'work: [{tag: managed}]'") ?? []).flatMap((qube) => {
    if (!isQubeName(qube.name)) qube.fail(`'${qube.name}' cannot be the name of a qube`, 'Name one qube, or dom0.');
    return qube.items().map((item) => {
      const kind = kindOf(item);
      const keys: Keys = item.keys(`an expectation of a ${kind}`, [kind, ...KEYS[kind]]);
      const subject = keys[kind]!;
      return { ...wishOf(kind, keys, subject), qube: qube.name, subject: subject.text(), location: subject.location };
    });
  });
}
