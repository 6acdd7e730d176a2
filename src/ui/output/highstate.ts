import { floatRepr, str } from '../../base/python/repr.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { Colour, Paint } from '../colour.ts';
import { nestedLines } from './nested.ts';
import type { ShownState } from './state-results.ts';

export const STATE_OUTPUTS = ['full', 'terse', 'mixed', 'changes', 'filter'].flatMap((mode) => [mode, `${mode}_id`]);

const MARGIN = 14;

export function colourOf({ result, changed }: Pick<ShownState, 'result' | 'changed'>): Colour {
  return result === false ? 'red' : result === null ? 'yellow' : changed ? 'cyan' : 'green';
}

function field(label: string, text: string): string {
  return `${`${label}: `.padStart(MARGIN)}${text.replaceAll('\n', `\n${' '.repeat(MARGIN)}`)}`;
}

function fullLines(state: ShownState, timed: boolean, paint: Paint): string[] {
  const fields = [
    '----------',
    field('ID', state.id),
    field('Function', state.fn),
    ...(state.name === state.id ? [] : [field('Name', '') + state.name]),
    field('Result', str(state.result)),
    field('Comment', state.comment.trim()),
    ...(timed && state.started !== undefined
      ? [field('Started', state.started), field('Duration', `${floatRepr(state.durationMs)} ms`)]
      : []),
    field('Changes', '  '),
  ];
  return [
    ...fields.map((text) => paint(colourOf(state), text)),
    ...(state.changed ? nestedLines(state.changes, MARGIN, paint) : []),
    ...(state.warnings.length > 0 ? [paint('alarm', field('Warnings', state.warnings.join('\n')))] : []),
  ];
}

function terseLines(state: ShownState, timed: boolean, paint: Paint): string[] {
  const word =
    state.result === false ? 'Failed' : state.result === null ? 'Differs' : state.changed ? 'Changed' : 'Clean';
  const parts = [`Name: ${state.name.replaceAll('\n', ' ')}`, `Function: ${state.fn}`, `Result: ${word}`];
  if (timed && state.started !== undefined) {
    parts.push(`Started: ${state.started}`, `Duration: ${floatRepr(state.durationMs)} ms`);
  }
  const warnings = state.warnings.map((warning) => paint('alarm', field('Warnings', warning)));
  return [`  ${paint(colourOf(state), parts.join(' - '))}`, ...warnings];
}

function detailOf(state: ShownState, mode: string, settings: Settings): 'full' | 'terse' | 'hidden' {
  const clean = state.result === true && !state.changed;
  const listed = (key: string): boolean => settings.strings(key).join(',').split(',').includes(str(state.result));
  if (clean && (settings.get('state_verbose') === false || settings.flag('state_output_diff'))) return 'hidden';
  if (mode === 'filter')
    return listed('state_output_terse') ? 'terse' : listed('state_output_exclude') ? 'hidden' : 'full';
  const terse = mode === 'terse' || (mode === 'mixed' && state.result !== false) || (mode === 'changes' && clean);
  return terse ? 'terse' : 'full';
}

function summaryLines(
  target: string,
  states: readonly ShownState[],
  timed: boolean,
  inPercent: boolean,
  paint: Paint,
): string[] {
  const count = (test: (state: ShownState) => boolean): number => states.filter(test).length;
  const [passed, failed, pending] = [true, false, null].map((result) => count((state) => state.result === result));
  const [changed, warned] = [count((state) => state.changed), count((state) => state.warnings.length > 0)];
  const width = 'Succeeded: '.length + (states.length > 0 ? String(Math.max(passed!, failed!, pending!)).length : 0);
  const row = (label: string, number: number): string =>
    `${label}: ${String(number).padStart(width - label.length - 2)}`;
  const extras = [
    ...(pending ? [paint('yellow', `unchanged=${pending}`)] : []),
    ...(changed ? [paint('green', `changed=${changed}`)] : []),
  ];
  const share = (number: number): string => floatRepr(Math.round((number / states.length) * 10_000) / 100);
  const total = states.reduce((sum, state) => sum + state.durationMs, 0);
  const [time, unit] = total > 999 ? [total / 1000, 's'] : [total, 'ms'];
  return [
    '',
    paint('cyan', `Summary for ${target}`),
    paint('cyan', '-'.repeat(width)),
    paint('green', row('Succeeded', passed! + pending!)) + (extras.length > 0 ? ` (${extras.join(', ')})` : ''),
    paint(failed ? 'red' : 'cyan', row('Failed', failed!)),
    ...(inPercent && states.length > 0
      ? [
          paint('green', `Success %: ${share(passed! + pending!)}`),
          paint(failed ? 'red' : 'cyan', `Failure %: ${share(failed!)}`),
        ]
      : []),
    ...(warned ? [paint('alarm', row('Warnings', warned))] : []),
    paint('cyan', '-'.repeat(width)),
    paint('cyan', `Total states run: ${String(states.length).padStart(width - 7)}`),
    ...(timed ? [paint('cyan', `Total run time: ${time.toFixed(3).padStart(width - 5)} ${unit}`)] : []),
  ];
}

/** What Salt's `highstate` outputter prints below a target's name. */
export function highstateLines(
  target: string,
  states: readonly ShownState[],
  settings: Settings,
  paint: Paint,
): string[] {
  const [mode = 'full', byId] = (settings.string('state_output') ?? 'full').toLowerCase().split('_');
  const timed = settings.get('state_output_profile') !== false;
  const lines = states.flatMap((state) => {
    const detail = detailOf(state, mode, settings);
    if (detail === 'hidden') return [];
    return (detail === 'terse' ? terseLines : fullLines)(byId ? { ...state, name: state.id } : state, timed, paint);
  });
  return [...lines, ...summaryLines(target, states, timed, settings.flag('state_output_pct'), paint)];
}

/** What it prints for a list of errors. */
export function compileErrorLines(messages: readonly string[], paint: Paint): string[] {
  const blocks = messages.flatMap((message) => ['----------', message.replace(/^/gm, '    ')]);
  return ['    Data failed to compile:', ...blocks].map((text) => paint('alarm', text));
}
