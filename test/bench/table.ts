import { BASELINE } from './rows.ts';

const HEADINGS = ['Row', 'Work', 'Program', 'Runs', 'Median', 'Times `node`', 'CPU', 'Peak memory', 'Goal', 'Met'];

const figure = (number) => number.toLocaleString('en', { maximumSignificantDigits: 3 });
const line = (cells) => `| ${cells.join(' | ')} |`;

function judge({ goal, seconds, mebibytes }, results) {
  if (!goal) return ['', ''];
  if (goal.seconds) return [`${goal.seconds} s`, seconds <= goal.seconds ? 'yes' : '**no**'];
  const { times, of = BASELINE.name, mebibytes: most } = goal;
  const wanted = `${times} × \`${of}\`${most ? `, under ${most} MiB` : ''}`;
  const other = results.find(({ name, peer }) => name === of && !peer);
  if (!other) return [wanted, `needs \`${of}\``];
  const ratio = seconds / other.seconds;
  const met = ratio <= times && mebibytes < (most ?? Infinity) ? 'yes' : '**no**';
  return [wanted, goal.of ? `${met} (${figure(ratio)})` : met];
}

/** Markdown. The first result is the baseline's. */
export function table(results) {
  const cellsOf = (result) => [
    `\`${result.name}\`${result.needsRoot ? ' (root)' : ''}`,
    result.work,
    result === results[0] ? 'node' : (result.peer ?? 'qctl'),
    result.runs,
    `${figure(result.seconds)} s`,
    figure(result.seconds / results[0].seconds),
    `${figure(result.cpu)} s`,
    `${Math.round(result.mebibytes)} MiB`,
    ...judge(result, results),
  ];
  const modelOf = ({ name, model }) =>
    model ? [[`\`${name}\``, 'The same, by the model', 'qubesctl', '', `${model} s`, '', '', '', '', '']] : [];
  const rows = results.flatMap((result) => [cellsOf(result), ...modelOf(result)]);
  return [HEADINGS, HEADINGS.map(() => '---'), ...rows].map(line).join('\n');
}
