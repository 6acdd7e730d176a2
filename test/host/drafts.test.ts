import assert from 'node:assert/strict';
import fs from 'node:fs';
import { PassThrough } from 'node:stream';
import { test } from 'node:test';
import { execa } from 'execa';
import { localHost } from '../../src/dom0/host/local-host.ts';
import { HostLostError } from '../../src/engine/host/host.ts';
import { connectAgent } from '../../src/worker/host/agent-host.ts';
import { channelTo, eventually, holdsFileIn } from '../support/agent.ts';
import { PROJECT, temporaryFolder, tree } from '../support/qctl.ts';

const WRITE_FOR_EVER = `
import { localHost } from './src/dom0/host/local-host.ts';
await localHost().write(process.argv[1], process.stdin);`;

test('a qube that dies in the middle of a write keeps the old file, and no draft', async () => {
  const [channel, dir, content] = [channelTo(), temporaryFolder(), new PassThrough()];
  fs.writeFileSync(`${dir}/f`, 'old');
  const writing = assert.rejects((await connectAgent(channel)).write(`${dir}/f`, content), HostLostError);
  content.write('half');
  await eventually(() => holdsFileIn(channel.child.pid, dir));
  channel.child.kill('SIGKILL');
  await channel.exited;
  content.end();
  await writing;
  assert.deepEqual([fs.readdirSync(dir), fs.readFileSync(`${dir}/f`, 'utf8')], [['f'], 'old']);
});

test("in dom0, the next write to a folder removes a killed run's draft, and not a live one's", async (t) => {
  const [dir, host] = [temporaryFolder(), localHost()];
  const args = ['--import', 'tsx', '--input-type=module', '-e', WRITE_FOR_EVER, `${dir}/f`];
  const [killed, live] = [1, 2].map(() => execa(process.execPath, args, { cwd: PROJECT, reject: false }));
  t.after(() => (live.kill(), host.close()));
  await eventually(() => fs.readdirSync(dir).length === 2);
  killed.kill('SIGKILL');
  await killed;
  await host.write(`${dir}/other`, Buffer.from('new'));
  assert.match(fs.readdirSync(dir).join(), new RegExp(`^\\.qctl-${live.pid}-\\w+,other$`));
});

test('an extraction removes the staging folder of one that was cut off', async () => {
  const { root, run } = tree({ 'packed/file': 'whole', 'out/.qctl-99999999-old/0': 'half' });
  await execa('tar', ['-cf', `${root}/srv/salt/a.tar`, '-C', root, 'packed']);
  const { all } = await run('state.single', 'archive.extracted', `${root}/out`, 'source=salt://a.tar');
  assert.deepEqual(fs.readdirSync(`${root}/out`), ['packed'], all);
});
