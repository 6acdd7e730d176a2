import type { Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import type { FileServer } from './file-server.ts';

export function environmentHint(name: string, environments: readonly string[]): string {
  return didYouMean(name, environments) ?? `The environments are: ${environments.join(', ') || 'none'}.`;
}

/** What to say of a `saltenv` or a `pillarenv` that nothing serves. Salt takes it for an empty one. */
export async function unknownEnvironment(
  files: FileServer,
  key: string,
  name: string,
): Promise<Diagnostic | undefined> {
  const environments = await files.environments();
  if (environments.includes(name) || (await files.describe(name)).sources.length > 0) return undefined;
  return { message: `${key}: there is no environment '${name}'`, hint: environmentHint(name, environments) };
}
