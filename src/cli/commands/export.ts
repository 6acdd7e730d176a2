import path from 'node:path';
import { addFleet } from '../../authoring/export/fleet.ts';
import { readMachine } from '../../authoring/export/machine.ts';
import { addPackages } from '../../authoring/export/packages.ts';
import { ExportedTree, requireEmpty } from '../../authoring/export/tree.ts';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { printable } from '../../base/diagnostics/printable.ts';
import { PyDict } from '../../base/python/dict.ts';
import { shellQuote } from '../../base/python/shlex.ts';
import { UntrustedError } from '../../base/untrusted.ts';
import { TREE_PILLAR } from '../../dom0/fileserver/for-qubes.ts';
import { DOM0 } from '../../dom0/run/events.ts';
import { requireQubesd, type Run } from '../../dom0/run/run.ts';
import { AdminClient } from '../../qubesd/client.ts';
import { parseCommandLine, UsageError, type CommandLine } from '../command-line.ts';
import { selectionFor } from '../selection.ts';
import { setUp } from '../set-up.ts';
import { withPlainRun } from '../plain-run.ts';

/** Asks each template, through a worker as in any run. Resolves to what went wrong. */
async function readPackages(run: Run, tree: ExportedTree, targets: readonly string[]): Promise<string[]> {
  const call = { fn: 'pkg.list_added', args: [], keywords: new PyDict() };
  const { outcomes, errors } = await run.perform({ qubes: { call, selection: { targets } } });
  if (run.options.stop.aborted) throw new QctlError('interrupted; nothing was written');
  const faults = [...errors];
  for (const { target, verdict, reason, value } of outcomes.toSorted((a, b) => a.target.localeCompare(b.target))) {
    const lacking = `the tree lacks the packages of ${target}`;
    try {
      if (verdict === 'ok') addPackages(tree, target, value);
      else (verdict === 'skip' ? tree.warnings : faults).push(`${lacking}: ${reason}`);
    } catch (error) {
      if (!(error instanceof UntrustedError)) throw error;
      faults.push(`${lacking}: ${error.message}`);
    }
  }
  return faults;
}

export async function run(line: CommandLine): Promise<number> {
  const [given, ...extra] = [...line.words.slice(1), ...line.tail];
  if (!given || extra.length > 0) throw new UsageError('export needs one folder', 'Write: qctl export ~/tree');
  const stray = (['isolation', 'timeout', 'max-concurrency'] as const).find((name) => line.has(name));
  if (stray && !line.has('packages')) throw new UsageError(`--${stray} applies to export only with --packages`);
  const sandbox = line.value('sandbox');
  if (sandbox !== undefined) {
    const [words, { exportFromSandbox }] = [line.without('sandbox'), await import('../export-from-sandbox.ts')];
    return exportFromSandbox(sandbox, given, words, () => run(parseCommandLine(words)));
  }
  const setup = setUp(line);
  const { site, settings, messages } = setup;
  const folder = process.env.QCTL_EXPORT_FOLDER ?? site.path(path.resolve(given));
  requireQubesd(site);
  requireEmpty(folder);

  const machine = await readMachine(new AdminClient(site.qubesdSocket), selectionFor(line));
  const qubes = [...machine.qubes.values()].filter(({ name }) => name !== DOM0);
  if (machine.qubes.size === 0) throw new QctlError('no qube that lasts is selected, so there is nothing to export');
  const tree = new ExportedTree(settings.strings('qctl_secrets'));
  addFleet(tree, machine);
  const templates = qubes.filter(({ klass }) => klass === 'TemplateVM' && line.has('packages')).map(({ name }) => name);
  const faults = templates.length > 0 ? await withPlainRun(setup, (run) => readPackages(run, tree, templates)) : [];
  tree.write(folder);

  for (const message of tree.warnings) messages.warn({ message });
  for (const fault of faults) messages.log('error', fault);
  const apply = `qctl --file-root=${shellQuote(given)}${templates.length > 0 ? ' --templates' : ''} state.apply`;
  const lines = [
    `Exported ${qubes.length} ${qubes.length === 1 ? 'qube' : 'qubes'} to ${given}.`,
    ...(machine.needed.length > 0
      ? [`These are among them because the others need them: ${machine.needed.join(', ')}`]
      : []),
    ...(tree.hasSecrets ? [`Values that look like secrets are in its ${TREE_PILLAR} folder.`] : []),
    `Try: ${apply} test=True`,
  ];
  process.stdout.write(`${printable(lines.join('\n'))}\n`);
  return Number(faults.length > 0);
}
