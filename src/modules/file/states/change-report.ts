import { toDict } from '../../../base/python/data.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import type { Outcome, Plan } from '../../../engine/context/plan.ts';
import { describeChange, MAX_DIFF_BYTES } from '../../../system/files/describe-change.ts';
import { linesOf } from '../../../system/files/lines.ts';
import { MAX_TEXT_BYTES, type Payload } from '../../../system/files/payload.ts';

export const reportArgs = {
  show_changes: arg.flag('Report a diff.', true),
  new_file_diff: arg.flag('Report a diff for a new file too.'),
  ignore_ordering: arg.flag(
    'A change of the order of lines is made, but sets off no `watch`, `onchanges` or `listen`.',
  ),
  ignore_whitespace: arg.flag('Likewise for the order, blank lines and the space around a line.'),
  ignore_comment_characters: arg.strings('Likewise for the order and whatever follows one of these marks.'),
};

type ReportArgs = ArgValues<typeof reportArgs>;
type Change = Extract<Plan, { kind: 'change' }>;

/** What counts of a file. */
function essence(bytes: Buffer, { ignore_whitespace, ignore_comment_characters = [] }: ReportArgs): string {
  const lines = linesOf(bytes.toString('latin1')).map((line) => {
    const code = ignore_comment_characters.reduce(
      (rest, mark) => rest.split(Buffer.from(mark).toString('latin1'))[0]!,
      line,
    );
    return ignore_whitespace ? code.replace(/^[\t-\r ]+|(?<![\t-\r ])[\t-\r ]+$/g, '') : code;
  });
  return JSON.stringify(lines.filter(Boolean).sort());
}

async function withFirstDiff(plan: Change, payload: Payload): Promise<Plan> {
  if ((await payload.size()) > MAX_DIFF_BYTES) return plan;
  const diff = describeChange(Buffer.alloc(0), await payload.bytes());
  const apply = async (): Promise<Outcome> => {
    const outcome = (await plan.apply()) ?? {};
    return outcome.failed ? outcome : { ...outcome, changes: toDict(outcome.changes ?? {}).set('diff', diff) };
  };
  return { ...plan, changes: { diff }, apply };
}

/** The plan for a file's new contents, reported as the state's arguments ask. */
export async function asReported(
  { host, settings }: Context,
  args: ReportArgs,
  { name, open }: { name: string; open: () => Promise<Payload> },
  plan: Plan,
): Promise<Plan> {
  if (plan.kind !== 'change') return plan;
  const changes = toDict(plan.changes);
  if (changes.has('newfile')) {
    const shown = args.new_file_diff && args.show_changes && !settings.flag('obfuscate_templates');
    return shown ? withFirstDiff(plan, await open()) : plan;
  }
  const lenient = args.ignore_ordering || args.ignore_whitespace || args.ignore_comment_characters?.length;
  if (!lenient || changes.size > 1 || !changes.has('diff')) return plan;
  const [found, payload] = await Promise.all([host.stat(name, { follow: true }), open()]);
  if (!found || Math.max(found.size, await payload.size()) > MAX_TEXT_BYTES) return plan;
  return { ...plan, minor: essence(await host.read(name), args) === essence(await payload.bytes(), args) };
}
