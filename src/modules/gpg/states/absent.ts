import { arg } from '../../../engine/context/arg.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { exists } from '../../../system/probe.ts';
import { failureOf } from '../../../system/tool.ts';
import { isUserMissing, Keyring } from '../keyring.ts';
import { findKey } from '../keys.ts';
import { keyringPlace, namedIds, whichKeysArgs } from './which-keys.ts';

export const absent = defineState({
  summary: 'Keep the OpenPGP public key `name` out of a keyring. It never deletes a secret key.',
  args: { ...whichKeysArgs, keyring_absent_if_empty: arg.flag('Remove the file if no key is left.').needs('keyring') },
  place: keyringPlace,
  async plan(args, context) {
    const { host } = context;
    const ids = namedIds(args);
    const nothing = unchanged(`${ids.join(', ')} not found in GPG keychain`);
    if (await isUserMissing(host, args)) return nothing;
    const keyring = await Keyring.open(context, args);
    const current = await keyring.keys();
    const found = new Map(ids.flatMap((id) => [findKey(current, id) ?? []].flat().map((key) => [key, id] as const)));
    const { file } = keyring;
    const empties = args.keyring_absent_if_empty && found.size === current.length;
    const removed = empties && file && (await exists(host, file)) ? file : undefined;
    if (found.size === 0 && !removed) return nothing;

    async function apply(): Promise<Outcome> {
      const deleted: string[] = [];
      for (const [key, id] of found) {
        const problem = await failureOf(() => keyring.delete(key));
        if (problem) return failed(problem, deleted.length > 0 ? { deleted } : {});
        deleted.push(id);
      }
      if (removed) await host.remove(removed);
      return {};
    }
    const deleted = [...found.values()];
    const what = [...deleted, ...(removed ? [`the empty keyring ${removed}`] : [])].join(', ');
    const comments = { would: `Would have deleted ${what}`, done: `Deleted ${what}` };
    return change({ deleted: found.size > 0 ? deleted : undefined, removed }, apply, comments);
  },
});
