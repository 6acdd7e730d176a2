import { describeError } from '../diagnostics/format.ts';
import { CoordinatorLink } from './link.ts';
import { runJob } from './run-job.ts';

const link = new CoordinatorLink(process.stdout);
// Stdout carries frames alone, whatever a tree's own code prints.
globalThis.console = new console.Console(process.stderr);
// Node's own report would begin with the whole line that threw, which in a bundle is most of the code.
process.on('uncaughtException', (error) => process.stderr.write(describeError(error), () => process.exit(1)));

link.listen(process.stdin, (job) => void runJob(job, link));
// Without its coordinator a worker has nothing left to do.
process.stdin.on('end', () => process.exit());
