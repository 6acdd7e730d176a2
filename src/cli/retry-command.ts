import { wasNotReached } from '../dom0/report/verdict.ts';
import { DOM0, FAILED, type RunResult } from '../dom0/run/events.ts';
import { commandText } from '../ui/command-text.ts';
import type { CommandLine } from './command-line.ts';
import { SELECTION_FLAGS } from './flags.ts';

/** The same command for the qubes that a recorded run did not configure, if there are any. */
export function retryCommand(line: CommandLine, { outcomes, recordedAs }: RunResult): string | undefined {
  const isLeft = outcomes.some((one) => one.target !== DOM0 && (one.verdict === 'error' || wasNotReached(one)));
  if (!recordedAs || !isLeft || line.words[0] === 'disposable') return undefined;
  const selects = (word: string): boolean => SELECTION_FLAGS.some((name) => word.split('=')[0] === `--${name}`);
  const leavesOutDom0 = line.list('exclude').includes(DOM0) && !line.has('skip-dom0');
  return commandText([
    `--targets=${FAILED}`,
    ...(leavesOutDom0 ? ['--skip-dom0'] : []),
    ...recordedAs.filter((word) => !selects(word)),
  ]);
}
