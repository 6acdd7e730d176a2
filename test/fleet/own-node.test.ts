import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { offline, strays, verdicts } from '../support/fleet.ts';
import { needs } from '../support/needs.ts';
import { qctl, temporaryFolder } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';

/** Renders to what the worker's Node says of itself. */
const files = {
  'srv/salt/who.sls.ts': `import { readdirSync } from 'node:fs';
const { NODE_ICU_DATA: icu, FROM_PROFILE: profile } = process.env;
const name = JSON.stringify({ node: process.versions.node, icu: icu && readdirSync(icu), profile });
export default () => ({ who: { 'test.nop': [{ name }] } });`,
};

async function workerOf(box, flags = [], env = {}) {
  const words = ['--sandbox', box.dir, '--out=json', '--skip-dom0', '--targets=work', 'state.apply', 'who', ...flags];
  const run = await qctl(words, { env });
  assert.equal(run.exitCode, 0, run.all);
  return JSON.parse(Object.values(JSON.parse(run.stdout).work)[0].name);
}

const { node } = process.versions;
const open = (t, fleet) => sandbox(t, { fleet: { qubes: { work: offline() }, ...fleet }, files });

test("a disposable of plain folders without Node is sent dom0's", async (t) => {
  const box = await open(t, { node: false, form: 'folders' });
  assert.equal((await box.exec('work', ['node', '--version'])).exitCode, 127);
  assert.deepEqual([await workerOf(box), await strays(box)], [{ node }, []]);
});

test('where no qube has Node', needs('namespaces'), async (t) => {
  const box = await open(t, { node: false });
  const data = temporaryFolder();
  // ICU reads only the file of its own version.
  for (const name of ['icudt1l.dat', 'unrelated']) fs.writeFileSync(`${data}/${name}`, '', { mode: 0o644 });

  for (const isolation of ['dispvm', 'jail']) {
    await t.test(`a worker in the ${isolation} runs on dom0's, with its ICU data`, async () => {
      const found = await workerOf(box, [`--isolation=${isolation}`], { NODE_ICU_DATA: data });
      assert.deepEqual([found, await strays(box)], [{ node, icu: ['icudt1l.dat'] }, []]);
    });
  }

  await t.test('the template is not touched, and still has none', async () => {
    assert.ok(!box.started().includes('debian-12'));
    assert.equal((await box.sh('debian-12', 'command -v node || command -v nodejs || echo none')).stdout, 'none');
  });

  await t.test('a disposable that has no room for it says so', async () => {
    await box.sh('debian-12', "echo 'mount -t tmpfs -o size=1M none /mnt; cd /mnt' >/etc/profile.d/full.sh");
    const run = await box.run('--skip-dom0', '--targets=work', 'test.ping');
    assert.match(verdicts(run).work, /^ERROR \(.*Node/);
    assert.match(run.stderr, /No space left on device/);
    assert.deepEqual(await strays(box), []);
  });
});

test("a disposable's own Node is used unless it is too old", needs('namespaces'), async (t) => {
  const box = await open(t, { node: true });
  await box.sh('debian-12', 'echo export FROM_PROFILE=read >/etc/profile.d/node.sh');
  assert.deepEqual(await workerOf(box), { node, profile: 'read' });
  const age = `echo 'Object.defineProperty(process.versions, "node", { value: "18.19.0" })' >/etc/old-node.js
    echo export NODE_OPTIONS=--require=/etc/old-node.js >>/etc/profile.d/node.sh`;
  await box.sh('debian-12', age);
  assert.deepEqual(await workerOf(box), { node });
});
