import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { localHost } from '../../src/dom0/host/local-host.ts';
import { confineToFolder } from '../../src/sandbox/folder/host.ts';
import { connectAgent } from '../../src/worker/host/agent-host.ts';
import { channelTo } from '../support/agent.ts';
import { temporaryFolder } from '../support/qctl.ts';

const HOSTS = {
  local: async (root) => confineToFolder(localHost(), root),
  agent: async (root) => confineToFolder(await connectAgent(channelTo()), root),
};

for (const [kind, openAt] of Object.entries(HOSTS)) {
  async function setUp(t) {
    const outside = temporaryFolder();
    const root = `${outside}/root`;
    fs.mkdirSync(root);
    async function open() {
      const host = await openAt(root);
      t.after(() => host.close());
      return host;
    }
    return { outside, root, open, host: await open() };
  }

  test(`no link and no .. leads out of a folder (${kind})`, async (t) => {
    const { outside, root, host } = await setUp(t);
    await host.symlink('..', '/up');
    await host.symlink(outside, '/absolute');
    await host.symlink('/loop', '/loop');
    await host.write('/../a', Buffer.from('a'));
    await host.write('/up/up/b', { copyOf: '/up/a' });
    await assert.rejects(host.write('/absolute/c', Buffer.from('c')), { code: 'ENOENT' });
    await assert.rejects(host.read('/loop'), { code: 'ELOOP' });
    await assert.rejects(host.read('/none'), { message: 'cannot read /none: No such file or directory' });
    assert.deepEqual(fs.readdirSync(outside), ['root']);
    assert.equal(fs.readFileSync(`${root}/b`, 'utf8'), 'a');
    assert.equal((await host.stat('/absolute')).linkTarget, outside);
  });

  test(`a folder remembers its owners from run to run (${kind})`, async (t) => {
    const { host, open } = await setUp(t);
    const { uid } = await host.user('user');
    await host.mkdir('/old');
    await host.write('/old/f', Buffer.from(''), { uid, gid: (await host.group('qubes')).gid });
    await host.rename('/old', '/new');
    const later = await open();
    const owners = async (path) => (await later.list(path)).map((info) => [info.name, info.uid, info.gid]);
    assert.deepEqual([await owners('/'), await owners('/new')], [[['new', 0, 0]], [['f', 1000, 98]]]);
  });

  test(`a folder says why it runs no command, and has the machine's os-release (${kind})`, async (t) => {
    const { host } = await setUp(t);
    await assert.rejects(host.run(['true']), /plain-folder sandbox cannot run commands.*root/);
    assert.deepEqual(await host.read('/etc/os-release'), fs.readFileSync('/etc/os-release'));
    const temporary = await host.temporaryFolder();
    await host.write(`${temporary}/f`, Buffer.from('x'));
    assert.equal(String(await host.read(`${temporary}/f`)), 'x');
  });
}
