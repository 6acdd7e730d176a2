import { text } from 'node:stream/consumers';
import { eventLine } from '../../authoring/test/events.ts';
import { decodeTrialJob } from '../../authoring/test/job.ts';
import { tryHere } from '../../authoring/test/try-here.ts';
import { THROWAWAY_VARIABLE } from '../../sandbox/throwaway.ts';
import { UsageError } from '../command-line.ts';
import { findSite } from '../site.ts';

/** The half of `qctl test` that runs in the sandbox's dom0. */
export async function run(): Promise<number> {
  if (!process.env[THROWAWAY_VARIABLE]) throw new UsageError("test-trial is only for 'qctl test' to call");
  await tryHere(decodeTrialJob(await text(process.stdin)), findSite(), (event) =>
    process.stdout.write(eventLine(event)),
  );
  return 0;
}
