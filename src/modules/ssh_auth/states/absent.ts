import { defineState } from '../../../engine/context/define-state.ts';
import { change, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { editConfig, readLines } from '../../../system/config-file.ts';
import { keyArgs, keyFile, namedKeys, parseKey } from './keys.ts';

export const absent = defineState({
  summary: "Keep a public key out of a user's authorized SSH keys, whatever its options and comment.",
  args: keyArgs,
  strictArgs: true,
  place: ({ user, config }) => (config.startsWith('/') ? config : `~${user}/.ssh`),
  async plan(given, context) {
    const { host } = context;
    const [keys, user] = await Promise.all([namedKeys(context, given), host.user(given.user)]);
    if (!user) return unchanged(`There is no user '${given.user}', so the key is not present`);
    const file = keyFile(user, given.config);
    const lines = await readLines(host, file);
    const unwanted = new Set<string | undefined>(keys.map(({ blob }) => blob));
    const kept = lines.filter((line) => !unwanted.has(parseKey(line)?.blob));
    if (kept.length === lines.length) return unchanged('Key not present');

    const label = given.source ? given.name : (keys[0]?.blob ?? '');
    const apply = async (): Promise<Outcome> => {
      await editConfig(host, file, lines, kept);
      return { changes: { [label]: 'Removed' }, comment: 'Key removed' };
    };
    return change({}, apply, { would: `Key ${label} for user ${user.name} is set for removal` });
  },
});
