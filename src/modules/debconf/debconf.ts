import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { repr } from '../../base/python/repr.ts';
import { decodeText } from '../../base/python/text.ts';
import { withoutByteOrderMark } from '../../base/source.ts';
import type { Context } from '../../engine/context/context.ts';
import type { Host } from '../../engine/host/host.ts';
import { bareLinesOf, joinLines } from '../../system/files/lines.ts';
import { openSource, type SourceRequest } from '../../system/files/source.ts';
import { runChecked, runTool, toolFailure } from '../../system/tool.ts';

const TYPES = 'string boolean select multiselect password note text title error seen'.split(' ');

export interface DebconfAnswer {
  readonly owner: string;
  readonly question: string;
  readonly type: string;
  readonly value: string;
}

export function checkedAnswer({ secrets }: Context, answer: DebconfAnswer): DebconfAnswer {
  const { owner, question, type, value } = answer;
  if (type === 'password') secrets.add(value);
  const wrong = [owner, question].find((word) => !/^[^\s#]\S*$/.test(word));
  if (wrong !== undefined) throw new QctlError(`${repr(wrong)} is not a valid name of a package or a question`);
  if (!TYPES.includes(type)) throw new QctlError(`the type of ${question} must be one of ${TYPES.join(', ')}`);
  if (/[\r\n]|\\$/.test(value.trimEnd()))
    throw new QctlError(`the answer to ${question} must be one line that does not end in a backslash`);
  return { ...answer, value: value.trimEnd() };
}

export function parseAnswer(line: string): DebconfAnswer | undefined {
  const [, owner, question = '', type = '', value = ''] =
    /^\s*([^\s#]\S*)\s+(\S+)\s+(\S+)(?:\s(.*))?$/.exec(line) ?? [];
  return owner ? { owner, question, type, value } : undefined;
}

/** The answers in a file for debconf-set-selections. Of two to one question, the later counts. */
export async function answersIn(context: Context, request: SourceRequest): Promise<DebconfAnswer[]> {
  const file = await openSource(context, { ...request, skip_verify: true });
  const lines = bareLinesOf(withoutByteOrderMark(decodeText(await file.bytes())));
  const answers = new Map<string, DebconfAnswer>();
  for (let at = 0; at < lines.length; at++) {
    const location = { file: file.address, line: at + 1 };
    let line = lines[at]!.trimEnd();
    if (/^\s*(#|$)/.test(line)) continue;
    while (line.endsWith('\\')) line = `${line.slice(0, -1).trimEnd()} ${lines[++at]?.trim() ?? ''}`;
    const answer = parseAnswer(line);
    if (!answer) throw new QctlError('a line must hold a package, a question, a type and an answer', { location });
    answers.set(`${answer.owner} ${answer.question} ${answer.type === 'seen'}`, checkedAnswer(context, answer));
  }
  return [...answers.values()];
}

/** Those that the database lacks. debconf itself is asked, since debconf-get-selections is seldom installed. */
export async function missingAnswers(host: Host, answers: readonly DebconfAnswer[]): Promise<DebconfAnswer[]> {
  const commands = answers.flatMap(({ question, type }) => [
    type === 'seen' ? `FGET ${question} seen` : `GET ${question}`,
    `METAGET ${question} owners`,
  ]);
  const result = await runTool(host, ['debconf-communicate'], { stdin: joinLines(commands) });
  const replies = bareLinesOf(result.stdout).map((reply) => /^0(?: |$)(.*)/.exec(reply)?.[1]);
  // Its status is that of the last reply.
  if (replies.length !== commands.length) throw toolFailure({ ...result, stdout: '' });
  return answers.filter(
    ({ owner, type, value }, at) =>
      replies[2 * at]?.trim() !== value.trim() ||
      (type !== 'seen' && !replies[2 * at + 1]?.split(', ').includes(owner)),
  );
}

export async function setAnswers(host: Host, answers: readonly DebconfAnswer[]): Promise<void> {
  const lines = answers.map(({ owner, question, type, value }) => `${owner} ${question} ${type} ${value}`);
  await runChecked(host, ['debconf-set-selections'], { stdin: joinLines(lines) });
}
