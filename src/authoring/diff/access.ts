import { accessChanges, type AccessChanges } from '../../dom0/policy/changes.ts';
import { readDomains } from '../../dom0/policy/domains.ts';
import { loadPolicy } from '../../dom0/policy/load.ts';
import type { Run } from '../../dom0/run/run.ts';
import type { Preview } from '../preview/preview.ts';

/** The qrexec calls that dom0's dry run would change the outcome of. */
export async function changedAccess(run: Run, openPreview: () => Promise<Preview>): Promise<AccessChanges> {
  const { context, policy } = await run.dom0();
  const { calls, stockCalls } = accessChanges(
    { policy: await loadPolicy(context.host), domains: await readDomains(run.admin) },
    { policy: await policy.foreseen(), domains: await readDomains(await run.foreseenAdmin()) },
  );
  if (calls.length === 0) return { calls, stockCalls };
  // A rule may hold one of dom0's secrets, which are known once its pillar is rendered.
  const preview = await openPreview();
  await preview.local();
  const masked = (_: string, value: unknown): unknown =>
    typeof value === 'string' ? preview.secrets.mask(value) : value;
  return { calls: JSON.parse(JSON.stringify(calls, masked)) as typeof calls, stockCalls };
}
