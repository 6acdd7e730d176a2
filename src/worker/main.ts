import { describeError } from '../base/diagnostics/format.ts';
import { sourceOf } from '../base/source.ts';
import { withSelinuxLabels } from '../engine/host/selinux.ts';
import { loadYaml } from '../language/yaml/load.ts';
import { qubeCatalogues } from '../minion/catalogue.ts';
import { CoordinatorLink } from './link.ts';
import { runJob } from './run-job.ts';

/** A worker's whole life. `adaptHost` makes the host that states get from the bare target. */
export function serve(adaptHost = withSelinuxLabels): void {
  const link = new CoordinatorLink(process.stdout);
  // Stdout carries frames alone, whatever a tree's own code prints.
  globalThis.console = new console.Console(process.stderr);
  // Only the beginning of its stderr is kept, and Node's own report does not begin with the cause.
  process.on('uncaughtException', (error) => process.stderr.write(describeError(error), () => process.exit(1)));

  link.listen(process.stdin, (job) => void runJob(job, link, adaptHost));
  // Without its coordinator a worker has nothing left to do.
  process.stdin.on('end', () => process.exit());
  // Nearly every job needs these two, and its qube is often still booting.
  qubeCatalogues.functions.get('state.apply');
  loadYaml(sourceOf('id: [a]', ''));
}
