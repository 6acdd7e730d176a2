import { defineState } from '../../../engine/context/define-state.ts';
import { change, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { knownHostArgs, KnownHosts, knownHostsPath } from '../../../system/known-hosts.ts';

const { hostname, ...presentArgs } = knownHostArgs;
const { user, config, port } = knownHostArgs;

export const present = defineState({
  summary: 'Keep the key of the SSH server `name` in a known_hosts file.',
  details:
    'Without `key`, the target asks the server with `ssh-keyscan`. Without `fingerprint` too, it trusts the first ' +
    'answer, and never replaces a key that it has.',
  args: presentArgs,
  strictArgs: true,
  place: (args) => knownHostsPath(args),
  async plan({ name, ...args }, { host, test }) {
    const server = { ...args, hostname: name };
    if (test && args.user && !(await host.user(args.user)))
      return change({}, () => undefined, { would: `Key for ${name} is set to be added for ${args.user}` });
    const file = await KnownHosts.read(host, args);
    const status = file.status(server);
    if (status === 'exists') return unchanged(`${name} already exists in ${file.path}`);
    return change({}, async (): Promise<Outcome> => ({ changes: await file.set(server) }), {
      would: `Key for ${name} is set to be ${status === 'add' ? 'added to' : 'updated in'} ${file.path}`,
      done: `${name}'s key saved to ${file.path}`,
    });
  },
});

export const absent = defineState({
  summary: 'Keep the keys of the SSH server `name` out of a known_hosts file.',
  args: { user, config, port },
  strictArgs: true,
  place: (args) => knownHostsPath(args),
  async plan({ name, ...args }, { host }) {
    const server = { ...args, hostname: name };
    const file = args.user && !(await host.user(args.user)) ? undefined : await KnownHosts.read(host, args);
    const old = file?.keysOf(server);
    if (!file || !old) return unchanged('Host is already absent');
    return change({}, () => file.remove(server).then(() => ({ changes: { old, new: null } })), {
      would: `Key for ${name} is set to be removed from ${file.path}`,
      done: `Key for ${name} was removed from ${file.path}`,
    });
  },
});
