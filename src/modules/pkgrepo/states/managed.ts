import type { Value } from '../../../base/python/value.ts';
import { unknownArguments } from '../../../engine/context/bind-args.ts';
import { defineState, inTheSystem, type StateContext } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { ownArguments } from '../../../engine/context/runner-args.ts';
import { redact } from '../../../system/files/download.ts';
import { hasAptSources } from '../../../system/packages/choose.ts';
import { packagesOf } from '../../../system/packages/packages.ts';
import { failureOf } from '../../../system/tool.ts';
import { APT_OTHERS, planAptSource } from './apt.ts';
import { repoArgs } from './args.ts';
import { planYumRepo } from './yum.ts';

function otherOptions({ state: { low } }: StateContext): Map<string, Value> {
  const keys = unknownArguments(repoArgs, ownArguments(low));
  return new Map(keys.map((key) => [key, low.get(key) ?? null]));
}

export const managed = defineState({
  summary: "Keep a package repository configured. `name` is apt's one-line source, or dnf's repository id.",
  details:
    'An apt key goes into the file that `signed-by` names, or else into /etc/apt/trusted.gpg.d. ' +
    'A repository that is in a `.list` or a `.sources` file already is changed there, and the rest of that file stays. ' +
    'A stanza outside `file` only gains components and options. It does not work with pacman.',
  args: repoArgs,
  otherArgs:
    'dnf: any option of a .repo file, such as `gpgcheck` and `gpgkey`. None removes it. apt: `type`, `uri`, `trusted` and `comment`, in place of those in `name`.',
  place: inTheSystem,
  async plan(given, context) {
    if (given.enabled !== undefined && given.disabled !== undefined)
      return failed('Only one of enabled/disabled is allowed');
    const name = redact(given.name);
    const apt = hasAptSources(context);
    const others = otherOptions(context);
    for (const key of apt ? [...others.keys()].filter((key) => !APT_OTHERS.includes(key)) : []) {
      const diagnostic = {
        message: `pkgrepo.managed: '${key}' has no effect with apt`,
        location: context.state.low.originOf(key),
      };
      context.emit({ type: 'warning', diagnostic });
    }
    const needed = apt ? await planAptSource(context, given, others) : await planYumRepo(context.host, given, others);
    if (!needed) return unchanged(`Package repo '${name}' already configured`);
    const apply = async (): Promise<Outcome> => {
      await needed.apply();
      const failure = apt && given.refresh && (await failureOf(async () => (await packagesOf(context)).refresh({})));
      const comment = `Configured package repo '${name}'`;
      return failure ? failed(`${failure}\n${comment}, but could not refresh the index.`, needed.changes) : { comment };
    };
    return change(needed.changes, apply, { would: `Package repo '${name}' would be configured` });
  },
});
