import { unknownArguments } from '../../context/bind-args.ts';
import { defineState, type StateContext } from '../../context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../context/plan.ts';
import { ownArguments } from '../../context/runner-args.ts';
import type { Value } from '../../render/python/value.ts';
import { redact } from '../../system/files/download.ts';
import { osFamily } from '../../system/packages/choose.ts';
import { packagesOf } from '../../system/packages/packages.ts';
import { failureOf } from '../../system/tool.ts';
import { planAptSource } from './apt.ts';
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
    'Sources in the `.sources` format are not read. Other lines of a file stay as they are.',
  args: repoArgs,
  otherArgs: 'dnf: any option of a .repo file, such as `gpgcheck` and `gpgkey`. None removes it.',
  async plan(given, context) {
    if (given.enabled !== undefined && given.disabled !== undefined)
      return failed('Only one of enabled/disabled is allowed');
    const name = redact(given.name);
    const apt = osFamily(context) === 'Debian';
    const others = otherOptions(context);
    for (const key of apt ? others.keys() : []) {
      const diagnostic = {
        message: `pkgrepo.managed: '${key}' has no effect with apt`,
        location: context.state.low.originOf(key),
      };
      context.emit({ type: 'warning', diagnostic });
    }
    const needed = apt ? await planAptSource(context, given) : await planYumRepo(context.host, given, others);
    if (!needed) return unchanged(`Package repo '${name}' already configured`);
    const apply = async (): Promise<Outcome> => {
      await needed.apply();
      const failure = apt && given.refresh && (await failureOf(async () => (await packagesOf(context)).refresh({})));
      const comment = `Configured package repo '${name}'`;
      return failure ? failed(`${comment}, but ${failure}`, needed.changes) : { comment };
    };
    return change(needed.changes, apply, { would: `Package repo '${name}' would be configured` });
  },
});
