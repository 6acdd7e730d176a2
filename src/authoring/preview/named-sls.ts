import type { Context } from '../../engine/context/context.ts';
import { findSls, matchSls } from '../../engine/sls/names.ts';
import type { Assignment } from '../../engine/top/assignment.ts';

/** The environments to search for a name: the one that is set, or else all of them. */
export async function searchedEnvironments({
  settings,
  files,
}: Pick<Context, 'settings' | 'files'>): Promise<readonly string[]> {
  const saltenv = settings.string('saltenv');
  return saltenv ? [saltenv] : files.environments();
}

/** The SLS files that a name or a glob stands for, each in the first environment that has it. */
export async function locateSls(context: Context, name: string): Promise<Assignment[]> {
  const found = new Map<string, Assignment>();
  for (const saltenv of await searchedEnvironments(context)) {
    for (const sls of await matchSls(context, saltenv, name)) {
      if (found.has(sls) || (sls === 'top' && name !== sls)) continue;
      if (await findSls(context, saltenv, sls)) found.set(sls, { saltenv, sls });
    }
  }
  return found.size > 0 ? [...found.values()] : [{ saltenv: context.saltenv, sls: name }];
}
