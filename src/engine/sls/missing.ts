import type { Diagnostic, SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { stockHint } from '../../base/diagnostics/stock-hint.ts';
import { isGlob } from '../../base/python/fnmatch.ts';
import type { Context } from '../context/context.ts';
import { environmentHint } from '../fileserver/unknown-environment.ts';
import { dottedName, findSls, listSls, pathsOf } from './names.ts';

export interface WantedSls {
  readonly saltenv: string;
  readonly sls: string;
  /** Where it was asked for; nothing for the command line. */
  readonly location?: SourceLocation;
  /** The environment of the top file that asks for it. */
  readonly topEnv?: string;
}

async function nearHint(context: Context, { saltenv, sls }: WantedSls): Promise<string | undefined> {
  const bare = dottedName(sls);
  if (bare !== sls && (await findSls(context, saltenv, bare))) return `Did you mean '${bare}'?`;
  return didYouMean(sls, await listSls(context, saltenv));
}

/** Where the roots hold no SLS at all, the user's are somewhere else: most often in the current folder. */
export async function emptyRootsHint(context: Context): Promise<string | undefined> {
  if (context.files === context.dom0?.pillarFiles) return undefined;
  for (const saltenv of await context.files.environments()) {
    if ((await listSls(context, saltenv)).length > 0) return undefined;
  }
  return "The file roots hold no SLS. For those in this folder, add '--file-root .'.";
}

/** Says where an SLS was looked for, and what may have been meant. `reach` words the way to another environment. */
export async function missingSls(
  context: Context,
  wanted: WantedSls,
  reach: (saltenv: string) => string = (other) =>
    wanted.location ? `list it under '${other}:'` : `add saltenv=${other}`,
): Promise<Diagnostic> {
  const { saltenv, sls, location, topEnv = saltenv } = wanted;
  const excludeTop = topEnv === saltenv ? undefined : (await context.files.describe(topEnv)).exclude;
  const headline = `${saltenv}:${sls} was not found`;
  const environments = await context.files.environments();
  if (!environments.includes(saltenv)) {
    const near = environmentHint(saltenv, environments);
    const hint = excludeTop ? `${near}\n${excludeTop}` : near;
    return { message: `there is no environment '${saltenv}' to read '${sls}' from`, location, hint, headline };
  }
  const { sources, exclude } = await context.files.describe(saltenv);
  const what = isGlob(sls)
    ? 'a match'
    : pathsOf(sls)
        .filter((path) => path.endsWith('.sls'))
        .join(' and ');
  const hints = [`Looked for ${what} in ${sources.join(', ') || 'no root'}.`, await nearHint(context, wanted)];
  for (const other of environments) {
    if (await findSls(context, other, sls)) hints.push(`The environment '${other}' has it: ${reach(other)}.`);
  }
  hints.push(stockHint(sls) ?? (await emptyRootsHint(context)));
  const hint = [...hints, exclude, excludeTop].filter(Boolean).join('\n');
  return { message: `No matching sls found for '${sls}' in env '${saltenv}'`, location, hint, headline };
}
