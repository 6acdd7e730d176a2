import type { Context } from '../../../engine/context/context.ts';
import { change, type Plan } from '../../../engine/context/plan.ts';

/** In a dry run, an earlier state may be the one that installs semanage. */
export async function withoutSemanage({ host, test }: Context, name: string): Promise<Plan | undefined> {
  if (!test || (await host.which('semanage'))) return undefined;
  return change({}, () => undefined, { would: `${name} may be changed: semanage is not installed yet` });
}
