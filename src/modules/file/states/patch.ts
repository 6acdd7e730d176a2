import path from 'node:path';
import { shellSplit } from '../../../base/python/shlex.ts';
import { arg } from '../../../engine/context/arg.ts';
import { atName, defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { absolutePath } from '../../../system/files/paths.ts';
import { openSource, sourceArgs } from '../../../system/files/source.ts';
import { templateArgs } from '../../../system/files/template.ts';
import { flags, runTool, toolFailure, type ToolResult } from '../../../system/tool.ts';
import { onCopies } from '../on-copies.ts';

/** The state chooses the direction, the input and the output itself, and a dry run depends on that. */
const RESERVED_OPTION = /^-(?:[a-zA-Z]*[NRdior]|-(?:fo|re[jv]|di|in|ou|dr))/;

const report = ({ status, stdout, stderr }: ToolResult): Record<string, string | number> => ({
  retcode: status,
  stdout: stdout.trimEnd(),
  stderr: stderr.trimEnd(),
});

/** The files that a dry run says it would read or write. */
function filesOf({ stdout }: ToolResult): string[] {
  const named = stdout.matchAll(
    /^checking (?:file|symbolic link) (.*?)(?: \((?:already )?(?:renamed|copied|read) from (.*)\))?$/gm,
  );
  return [...named].flatMap((names) => names.slice(1).filter(Boolean));
}

export const patch = defineState({
  summary: 'Keep a patch applied to a file, or to the files in a folder.',
  details: 'The target needs the `patch` program. A patch that does not apply cleanly changes nothing.',
  args: {
    source: arg.value('The patch: a salt:// or http(s) address, or a path on the target.').required(),
    ...sourceArgs,
    ...templateArgs,
    options: arg.string('More options for `patch`.').default(''),
    strip: arg.integer('For a folder: how many leading parts to take off the paths in the patch.'),
    reject_file: arg.harmless('A patch with rejected hunks is not applied, and the comment names them.'),
  },
  place: atName,
  async plan(args, context) {
    const { host } = context;
    const name = await absolutePath(host, args.name);
    const found = await host.stat(name, { follow: true });
    if (!found) return failed(`${name} does not exist`);
    const options = shellSplit(args.options);
    const reserved = options.find((option) => RESERVED_OPTION.test(option));
    if (reserved) return failed(`The option ${reserved} is not allowed: file.patch sets that itself`);

    const input = await (await openSource(context, { ...args, name })).onHost();
    const isFolder = found.kind === 'directory';
    const patchAt = (place: string, ...more: string[]): Promise<ToolResult> => {
      const given = [...flags({ '-p': args.strip }), ...options, ...more, ...(isFolder ? ['-d', place] : [place])];
      return runTool(host, ['patch', '--force', '-r', '-', '-i', input, ...given]);
    };
    const run = (...more: string[]): Promise<ToolResult> => patchAt(name, ...more);
    if ((await run('--dry-run', '--reverse')).status === 0) return unchanged('Patch was already applied');
    const trial = await run('--dry-run');
    if (trial.status !== 0) return failed(`Patch would not apply cleanly\n${toolFailure(trial).message}`);

    const apply = async (): Promise<Outcome> => {
      // `patch` renames onto the files, which fails on a mount point and parts hard links.
      const folder = isFolder ? name : path.dirname(name);
      const files = isFolder
        ? filesOf(await run('--dry-run', '--verbose', '--quoting-style=literal'))
        : [path.basename(name)];
      let ended = trial;
      await onCopies(host, folder, files, async (copies) => {
        ended = await patchAt(isFolder ? copies : path.join(copies, path.basename(name)));
        if (!isFolder) ended = { ...ended, stdout: ended.stdout.replaceAll(copies, folder) };
        return ended.status === 0;
      });
      return ended.status === 0 ? { changes: report(ended) } : failed('Failed to apply patch', report(ended));
    };
    return change(report(trial), apply, { would: 'The patch would be applied', done: 'Patch successfully applied' });
  },
});
