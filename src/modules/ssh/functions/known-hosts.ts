import { defineFunction } from '../../../engine/context/define-function.ts';
import { knownHostArgs, KnownHosts, scanKeys } from '../../../system/known-hosts.ts';

const { user, hostname, fingerprint, key, port, enc, config, timeout, fingerprint_hash_type } = knownHostArgs;

export const get_known_host_entries = defineFunction({
  effect: 'reads',
  summary: "A server's keys in a known_hosts file, or None.",
  args: { user, hostname, config, port, fingerprint_hash_type },
  run: async (args, { host }) => (await KnownHosts.read(host, args)).keysOf(args),
});

export const recv_known_host_entries = defineFunction({
  effect: 'reads',
  summary: 'The keys that a server offers, or None.',
  args: { hostname, enc, port, hash_known_hosts: knownHostArgs.hash_known_hosts, timeout, fingerprint_hash_type },
  async run(args, { host }) {
    const keys = await scanKeys(host, args);
    return keys.length > 0 ? keys : null;
  },
});

export const check_known_host = defineFunction({
  effect: 'reads',
  summary: "What a known_hosts file needs for a server's key: `add`, `update`, or nothing as it `exists`.",
  args: { user, hostname, key, fingerprint, config, port, fingerprint_hash_type },
  run: async (args, { host }) => (await KnownHosts.read(host, args)).status(args),
});

export const set_known_host = defineFunction({
  effect: 'changes',
  summary: "Put a server's key in a known_hosts file.",
  args: knownHostArgs,
  async run(args, { host }) {
    const file = await KnownHosts.read(host, args);
    if (file.status(args) !== 'exists') return { status: 'updated', ...(await file.set(args)) };
    return { status: 'exists', keys: file.keysOf(args)?.map((stored) => stored.key) };
  },
});

export const rm_known_host = defineFunction({
  effect: 'changes',
  summary: "Take a server's keys out of a known_hosts file.",
  args: { user, hostname, config, port },
  async run(args, { host }) {
    const file = await KnownHosts.read(host, args);
    await file.remove(args);
    return { status: 'removed', comment: `${args.hostname} is not in ${file.path} any more` };
  },
});

export const hash_known_hosts = defineFunction({
  effect: 'changes',
  summary: 'Replace each name in a known_hosts file with a hash.',
  args: { user, config },
  async run(args, { host }) {
    const file = await KnownHosts.read(host, args);
    await file.hashAll();
    return { status: 'updated', comment: `The names in ${file.path} are hashed` };
  },
});
