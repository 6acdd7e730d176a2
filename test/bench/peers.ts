import assert from 'node:assert/strict';
import path from 'node:path';
import { temporaryFolder, tree } from '../support/qctl.ts';
import { allUnchanged, applyWork, WORK, workFiles } from './work.ts';

export const PEERS = ['salt-call', 'salt-call-devel', 'salt-ssh', 'ansible-playbook', 'ansible-mitogen'];

const MASTER = `root_dir: @ROOT@/var
file_roots: {base: [@ROOT@/srv/salt]}
pillar_roots: {base: [@ROOT@/srv/pillar]}
ssh_priv: agent-forwarding
`;
const ROSTER = 'work: {host: stand-in.invalid, priv: agent-forwarding, thin_dir: @ROOT@/thin}\n';

/** Its `ssh` and `scp` are stand-ins, so it talks to this machine over a pipe. */
export function saltSsh(program) {
  const { root } = tree({ ...workFiles(), 'etc/salt/master': MASTER, 'etc/salt/roster': ROSTER });
  return {
    argv: [program, `--config-dir=${root}/etc/salt`, '--out=json', 'work', ...applyWork(100, path.join(root, 'out'))],
    env: { PATH: `${path.join(import.meta.dirname, 'stand-ins')}:${process.env.PATH}` },
    check: allUnchanged(['work'], 100),
  };
}

export function ansible(program, strategy = 'linear') {
  const home = temporaryFolder();
  const variables = JSON.stringify({ into: path.join(home, 'out'), ansible_python_interpreter: 'auto_silent' });
  return {
    argv: [program, '-i', 'localhost,', '-c', 'local', '-e', variables, path.join(WORK, 'load.playbook.yml')],
    env: {
      ANSIBLE_HOME: home,
      ANSIBLE_LOCAL_TEMP: home,
      ANSIBLE_REMOTE_TEMP: home,
      ANSIBLE_PIPELINING: 'True',
      ANSIBLE_STRATEGY: strategy,
    },
    check(stdout) {
      assert.equal(stdout.match(/^ok: \[localhost\] => \(item=/gm)?.length, 100);
      assert.match(stdout, /changed=0 +unreachable=0 +failed=0/);
    },
  };
}
