import { arg } from '../../../engine/context/arg.ts';
import { defineState, inTheSystem } from '../../../engine/context/define-state.ts';
import { change, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { redact } from '../../../system/files/download.ts';
import { hasAptSources } from '../../../system/packages/choose.ts';
import { planAptRemoval } from './apt.ts';
import { commonArgs } from './args.ts';
import { planYumRemoval } from './yum.ts';

export const absent = defineState({
  summary: "Keep a package repository out of the configuration. `name` is apt's one-line source, or dnf's id.",
  args: { keyid: arg.unsupported("Remove the key's file with file.absent.", null), ...commonArgs },
  place: inTheSystem,
  async plan(given, context) {
    const name = redact(given.name);
    const remove = await (hasAptSources(context) ? planAptRemoval : planYumRemoval)(context.host, given.name);
    if (!remove) return unchanged(`Package repo ${name} is absent`);
    const apply = async (): Promise<Outcome> => {
      await remove();
      return { changes: { repo: name }, comment: `Removed repo ${name}` };
    };
    return change({}, apply, { would: `Package repo '${name}' will be removed` });
  },
});
