import path from 'node:path';
import { defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { editConfig, readLines } from '../../../system/config-file.ts';
import { isFolder, makeFolders } from '../../../system/files/paths.ts';
import { formatKey, keyArgs, keyFile, namedKeys, parseKey } from './keys.ts';

export const present = defineState({
  summary: "Keep a public key among a user's authorized SSH keys. `name` is the bare key, or a whole line.",
  args: keyArgs,
  place: ({ user, config }) => (config.startsWith('/') ? config : `~${user}/.ssh`),
  async plan(given, context) {
    const { host } = context;
    const [keys, user] = await Promise.all([namedKeys(context, given), host.user(given.user)]);
    const label = given.source ? given.name : (keys[0]?.blob ?? '');
    const subject = `${label} for user ${given.user}`;
    if (!user) {
      const missing = failed(`there is no user '${given.user}'`);
      return context.test ? change({}, () => missing, { would: `Key ${subject} is set to be added` }) : missing;
    }
    const file = keyFile(user, given.config);
    const before = await readLines(host, file);
    const lines = [...before];
    const known = lines.map(parseKey);
    let verdict: 'New' | 'Updated' | undefined;
    for (const key of new Map(keys.map((one) => [one.blob, one])).values()) {
      const at = known.findIndex((other) => other?.blob === key.blob);
      const old = known[at];
      if (old && formatKey(old) === formatKey(key)) continue;
      lines[old ? at : lines.length] = formatKey(key);
      verdict = old ? (verdict ?? 'Updated') : 'New';
    }
    if (!verdict) return unchanged(`The authorized host key ${label} is already present for user ${user.name}`);

    const done = verdict === 'New' ? 'added' : 'updated';
    const apply = async (): Promise<Outcome> => {
      if (file.startsWith(`${user.home}/`) && !(await isFolder(host, user.home))) {
        return failed(`Failed to add the ssh key: the home ${user.home} does not exist`);
      }
      const owner = { uid: user.uid, gid: user.gid };
      await makeFolders(host, path.dirname(file), { ...owner, mode: 0o700 });
      await editConfig(host, file, before, lines, { ...owner, mode: 0o600 });
      return { changes: { [label]: verdict }, comment: `The authorized host key ${subject} was ${done}` };
    };
    return change({}, apply, { would: `Key ${subject} is set to be ${done}` });
  },
});
