import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { printable } from '../base/diagnostics/printable.ts';
import { planRebuild } from '../dom0/plan/rebuild-plan.ts';
import { requireHalted } from '../dom0/power/spare-template.ts';
import { isDryRun } from '../dom0/run/calls.ts';
import { passesOfProvision, type Provision } from '../dom0/run/provision.ts';
import { askYesOrNo, canAsk } from './ask.ts';
import type { CommandLine } from './command-line.ts';
import { withPlainRun } from './plain-run.ts';
import type { Setup } from './set-up.ts';

/** Shows what `--rebuild` would replace. Resolves to the templates, with their sources, once the user has agreed. */
export async function confirmRebuild(
  line: CommandLine,
  setup: Setup,
  request: Provision,
): Promise<ReadonlyMap<string, string>> {
  const sources = await withPlainRun(setup, async (run) => {
    const { qubes } = await passesOfProvision(run, request);
    const { sources, kept } = await planRebuild(run, qubes);
    const isForReal = !line.has('plan') && !isDryRun(qubes.call, setup.settings);
    const lines = [
      ...[...sources].map(
        ([name, source]) =>
          `${name} ${isForReal ? 'will' : 'would'} be replaced by a new clone of ${source} with these states`,
      ),
      ...[...kept].map(([name, why]) => `${name} is not rebuilt: ${why}`),
      sources.size > 0
        ? 'What you or other formulas have put in the system of such a template is lost.'
        : `There is nothing to rebuild: ${request.formulas.join(', ')} clones no selected template that exists.`,
    ];
    process.stderr.write(`${printable(lines.join('\n'))}\n`);
    if (!isForReal) return new Map<string, string>();
    // A killed run may have left one of them running.
    await run.tidy();
    for (const name of sources.keys()) await requireHalted(run.admin, name);
    return sources;
  });
  if (sources.size === 0 || line.has('yes')) return sources;
  if (!canAsk())
    throw new QctlError('nothing was changed', { hint: 'Add --yes to rebuild, or run this on a terminal.' });
  if (!(await askYesOrNo('Rebuild?'))) throw new QctlError('nothing was changed');
  return sources;
}
