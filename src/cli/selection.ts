import type { Selection } from '../dom0/run/events.ts';
import { UsageError, type CommandLine } from './command-line.ts';
import { SELECTION_FLAGS } from './flags.ts';

/** The qubes that the flags select. As in qubesctl, `--targets` overrides the flags that select by class. */
export function selectionFor(line: CommandLine): Selection {
  const exclude = line.list('exclude');
  if (!line.has('targets')) {
    const [all, templates, standalones, app] = (['all', 'templates', 'standalones', 'app'] as const).map((name) =>
      line.has(name),
    );
    return { all, templates, standalones, app, exclude };
  }
  if (line.has('all')) throw new UsageError('--targets and --all cannot be used together', 'Leave one of them out.');
  const targets = line.list('targets');
  if (targets.length === 0) throw new UsageError('--targets names no qube', 'Write --targets=NAME,NAME.');
  return { targets, exclude };
}

export function selectsQubes(line: CommandLine): boolean {
  return SELECTION_FLAGS.some((name) => name !== 'exclude' && line.has(name));
}
