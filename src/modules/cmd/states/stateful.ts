import { toDict } from '../../../base/python/data.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { loadJson } from '../../../base/python/json.ts';
import { repr, str } from '../../../base/python/repr.ts';
import { shellSplit } from '../../../base/python/shlex.ts';
import type { Value } from '../../../base/python/value.ts';
import { sourceOf } from '../../../base/source.ts';
import { arg } from '../../../engine/context/arg.ts';
import { failed, type Outcome } from '../../../engine/context/plan.ts';
import type { RunAllResult } from '../run.ts';

export const statefulArg = arg.custom(
  'True, False or a list with `test_name`',
  'The command says what changed: it prints JSON, or a last line such as `changed=yes comment="..."`. ' +
    'With `- test_name: COMMAND`, a dry run runs that command to find out.',
  (value): false | { testName?: string } => {
    const [first] = [value].flat();
    if (!(first instanceof PyDict)) return first === true && {};
    return { testName: first.has('test_name') ? str(first.get('test_name') ?? '') : undefined };
  },
);

function orNothing<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}

/** What the command reported, and the output that came before the report. */
function reportIn(stdout: string): { report: Value | undefined; before: string } {
  const json = orNothing(() => loadJson(sourceOf(stdout, 'the output')));
  if (json !== undefined) return { report: json, before: '' };
  const lastLine = stdout.trimEnd().lastIndexOf('\n');
  const pairs = orNothing(() => shellSplit(stdout.slice(lastLine + 1)).map((word) => word.split(/=(.*)/s)));
  const report = pairs?.every((pair) => pair.length > 1)
    ? pairs.map(([key, value]) => [key!, value!] as const)
    : undefined;
  return { report: report && new PyDict(report), before: stdout.slice(0, Math.max(lastLine, 0)) };
}

/** The outcome of a command that speaks for itself. */
export function statefulOutcome(result: RunAllResult): Outcome {
  const hasFailed = Boolean(result.retcode);
  if (!result.stdout) return { failed: hasFailed, changes: {}, comment: result.stderr };
  const { report, before } = reportIn(result.stdout);
  if (!(report instanceof PyDict)) {
    const problem = 'A stateful command must print a JSON object, or end with a line of name=value pairs.';
    return failed(problem, report === undefined ? result : {});
  }
  const changed = report.get('changed') ?? 'no';
  if (!/^(true|yes|1|false|no|0)$/i.test(str(changed)))
    return failed(`changed must be yes or no, not ${repr(changed)}`);
  const comment = str(report.get('comment') ?? '');
  if (/^(false|no|0)$/i.test(str(changed))) return { failed: hasFailed, changes: {}, comment };
  report.delete('comment');
  for (const [key, value] of toDict(result)) if (!report.has(key)) report.set(key, value);
  return { failed: hasFailed, changes: report.set('stdout', before), comment };
}
