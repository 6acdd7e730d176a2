import { printable, printableLine } from '../../base/diagnostics/printable.ts';
import { counted, firstFew } from '../../base/diagnostics/wording.ts';
import type { CallChange, CallOutcome } from '../../dom0/policy/changes.ts';
import { DECIDED } from '../../dom0/policy/rule.ts';
import { NO_TOP } from '../../dom0/report/verdict.ts';
import type { Differences, FileDiff, NamedDiff, QubeDiff, SettingDiff, TargetDiff } from './differences.ts';

/** Makes text safe to print, and may colour it. */
type Painter = (colour: 'red' | 'green' | 'yellow' | 'cyan' | 'dim', text: string) => string;

const MARKS = { create: ['green', '+'], change: ['yellow', '~'], remove: ['red', '-'] } as const;
const NAMED = 5;

const DRIFT = " (drift: changed since qctl's last run)";

const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);
const linesOf = (text: string): string[] => printable(text).replace(/\n$/, '').split('\n');

function heading(action: keyof typeof MARKS, text: string, paint: Painter): string {
  const [colour, mark] = MARKS[action];
  return paint(colour, `${mark} ${printableLine(text)}`);
}

function diffLines(diff: string, paint: Painter): string[] {
  const colourOf = (line: string): Parameters<Painter>[0] =>
    line.startsWith('+') ? 'green' : line.startsWith('-') ? 'red' : line.startsWith('@@') ? 'cyan' : 'dim';
  return linesOf(diff.replace(/^--- \n+\+\+\+ \n+/, '')).map((line) => paint(colourOf(line), line));
}

function fileLines({ path, action, diff, attributes, comment, drift }: FileDiff, paint: Painter): string[] {
  const details = [
    ...Object.entries(attributes).map(([key, value]) => printableLine(`${key}: ${value}`)),
    ...(diff ? diffLines(diff, paint) : comment ? linesOf(comment) : []),
  ];
  return [heading(action, `file ${path}${drift ? DRIFT : ''}`, paint), ...indented(indented(details))];
}

function namedLines(what: string, { name, change }: NamedDiff, paint: Painter): string[] {
  const [first, ...rest] = linesOf(change);
  const action = first === 'install' ? 'create' : first === 'remove' || first === 'purge' ? 'remove' : 'change';
  return [heading(action, `${what} ${name}: ${first}`, paint), ...indented(indented(rest))];
}

function qubeLines(qube: QubeDiff, paint: Painter): string[] {
  const { name, action, kind, tags, rules, power } = qube;
  const shown = (value: string | null): string => (value === null ? 'none' : value || "''");
  const setting = (what: string) => (each: SettingDiff) =>
    printableLine(
      `${what}${each.name}: ${action === 'create' ? '' : `${shown(each.old)} -> `}${shown(each.new)}${each.drift ? DRIFT : ''}`,
    );
  const details = [
    ...qube.properties.map(setting('')),
    ...qube.features.map(setting('feature ')),
    ...qube.devices.map(setting('device ')),
    ...tags.removed.map((tag) => heading('remove', `tag ${tag}`, paint)),
    ...tags.added.map((tag) => heading('create', `tag ${tag}`, paint)),
    ...(rules?.drift ? [`firewall${DRIFT}`] : []),
    // The order of rules counts, so both lists are shown whole.
    ...(rules?.old ?? []).map((rule) => heading('remove', `rule ${rule}`, paint)),
    ...(rules?.new ?? []).map((rule) => heading('create', `rule ${rule}`, paint)),
    ...(power ? [`power: ${power.old} -> ${power.new}`] : []),
  ];
  return [heading(action, `qube ${name}${kind ? ` (${kind})` : ''}`, paint), ...indented(indented(details))];
}

function callLine({ source, service, target, old, new: next }: CallChange, paint: Painter): string {
  const words = ({ action, target: reached = target, user }: CallOutcome): string =>
    `${DECIDED[action]}${reached === target ? '' : `, goes to ${reached}`}${user ? `, as ${user}` : ''}`;
  const action = old.action === 'deny' ? 'create' : next.action === 'deny' ? 'remove' : 'change';
  const was = action === 'create' ? '' : ` (was ${words(old)})`;
  return heading(action, `call ${source} -> ${service} -> ${target}: ${words(next)}${was}`, paint);
}

function headline({ target, status, reason = '', wouldGet }: TargetDiff, paint: Painter): string {
  if (status === 'failed') return `${target}: ${paint('red', 'ERROR')} (${printableLine(reason)})`;
  if (status === 'skipped') return `${target}: ${paint('dim', 'SKIP')} (${printableLine(reason)})`;
  if (!wouldGet) return `${target}:`;
  return `${target}: ${paint('green', 'new')}${wouldGet.sls.length > 0 ? printableLine(`, and would get ${wouldGet.sls.join(', ')}`) : ''}`;
}

function targetLines(target: TargetDiff, paint: Painter): string[] {
  const { wouldGet } = target;
  const body = [
    ...target.qubes.flatMap((qube) => qubeLines(qube, paint)),
    ...target.files.flatMap((file) => fileLines(file, paint)),
    ...target.packages.flatMap((each) => namedLines('package', each, paint)),
    ...target.services.flatMap((each) => namedLines('service', each, paint)),
    ...target.others.flatMap((each) => namedLines(each.state.fn, each, paint)),
    ...(target.calls ?? []).map((call) => callLine(call, paint)),
    ...(target.stockCalls
      ? [`note: ${counted(target.stockCalls, 'more call')} would change under Qubes' own rules`]
      : []),
    ...(wouldGet?.states ?? []).map(({ id, fn, name }) =>
      heading('create', `${fn} ${name}${name === id ? '' : ` (${id})`}`, paint),
    ),
    ...(wouldGet?.certain === false
      ? ['note: the qube itself may tell otherwise, as its grains are not known yet']
      : []),
    ...target.notes.flatMap((note) => linesOf(`note: ${note}`)),
    ...target.errors.filter((error) => error !== target.reason).flatMap(linesOf),
  ];
  const isTold = body.length > 0 || ['new', 'failed'].includes(target.status) || isLeftOut(target);
  return isTold ? [headline(target, paint), ...indented(body), ''] : [];
}

/** It was not compared, though it may have states. */
const isLeftOut = ({ status, reason }: TargetDiff): boolean => status === 'skipped' && reason !== NO_TOP;

function summary({ targets, errors, exitCode }: Differences): string[] {
  const count = (status: TargetDiff['status']): number => targets.filter((each) => each.status === status).length;
  const words = { differs: 'would change', new: 'new', same: 'unchanged', skipped: 'skipped', failed: 'failed' };
  const counts = Object.entries(words).flatMap(([status, word]) => {
    const number = count(status as keyof typeof words);
    return number > 0 ? [`${number} ${word}`] : [];
  });
  const always = targets.flatMap(({ target, always }) => always.map(({ id }) => `${id} in ${target}`));
  const verdict = exitCode === 0 && errors.length === 0 ? 'Nothing differs. ' : '';
  return [
    ...(always.length > 0 ? [`${counted(always.length, 'state')} would always run: ${firstFew(always, NAMED)}`] : []),
    `${verdict}Targets: ${counts.join(', ') || 'none'}.`,
  ].map(printableLine);
}

/** Only what would change, target by target, and then the counts. */
export function diffText(differences: Differences, paint: Painter): string {
  const lines = [...differences.targets.flatMap((target) => targetLines(target, paint)), ...summary(differences)];
  return lines.map((line) => `${line}\n`).join('');
}
