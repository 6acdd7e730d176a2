import assert from 'node:assert/strict';
import { test } from 'node:test';
import { execa } from 'execa';
import { needs } from '../support/needs.ts';
import { PROJECT, temporaryFolder } from '../support/qctl.ts';

// It runs in a mount namespace, where the folder is a tiny disk and the account files are copies.
const PROGRAM = `
import fs from 'node:fs';
import { connectAgent } from './src/worker/host/agent-host.ts';
import { localHost } from './src/dom0/host/local-host.ts';
import { channelTo } from './test/support/agent.ts';

const disk = process.env.DISK;
const seen = [];
for (const [index, host] of [localHost(), await connectAgent(channelTo())].entries()) {
  fs.writeFileSync(disk + '/f', 'old');
  const codes = [];
  for (const size of [5e5, 3e6]) await host.write(disk + '/f', Buffer.alloc(size)).catch((error) => codes.push(error.code));
  const name = 'newcomer' + index;
  const before = await host.user(name);
  fs.appendFileSync('/etc/passwd', name + ':x:' + (54000 + index) + ':0::/:/bin/sh\\n');
  fs.appendFileSync('/etc/group', name + ':x:54321:' + name + '\\n');
  const { stdout } = await host.run(['id', '-G'], { user: name, cwd: '/' });
  seen.push([codes, fs.readdirSync(disk), fs.readFileSync(disk + '/f', 'utf8'), before ?? null, String(stdout)]);
  await host.close();
}
console.log(JSON.stringify(seen));
`;

const SET_UP = `mount -t tmpfs -o size=64k tmpfs "$DISK"
for name in passwd group; do cp /etc/$name "$COPIES"; mount --bind "$COPIES/$name" /etc/$name; done
exec "$@"`;

test('a full disk leaves no partial file, and a new account is seen at once', needs('namespaces'), async () => {
  const node = [process.execPath, '--import', 'tsx', '--input-type=module', '-e', PROGRAM];
  const env = { DISK: temporaryFolder(), COPIES: temporaryFolder() };
  const { stdout } = await execa('unshare', ['-m', 'sh', '-ec', SET_UP, 'sh', ...node], { cwd: PROJECT, env });
  const expected = [['ENOSPC', 'ENOSPC'], ['f'], 'old', null, '0 54321\n'];
  assert.deepEqual(JSON.parse(stdout), [expected, expected]);
});
