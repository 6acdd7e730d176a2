import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { PROJECT, qctl, temporaryFolder, writeFiles } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';

test('a sandbox of format 1, as the first release stored it, opens with its qubes and their data', async () => {
  const box = temporaryFolder();
  writeFiles(box, {
    '.sandbox/format.json': '{"format":1,"form":"folders"}\n',
    '.sandbox/state.json': fs.readFileSync(`${PROJECT}/test/recordings/sandbox-state-1.json`),
    '.sandbox/qubes/work/private/home/user/data': 'mine\n',
    'srv/salt/s.sls': `{% if grains.id == 'work' %}
/home/user/data: {file.append: [text: "{{ pillar.qubes.tags | join(',') }}"]}
{% else %}
work: {qvm.vm: [prefs: [label: blue], service: [enable: [cups]]]}
{% endif %}`,
    'etc/salt/minion.d/pillar.conf': 'ext_pillar: [qvm_tags: []]',
  });
  for (const folder of ['run', 'layers']) fs.mkdirSync(`${box}/.sandbox/${folder}`);
  try {
    const run = await qctl(['--sandbox', box, '--targets=work', 'state.apply', 's']);
    assert.match(run.stdout, /Succeeded: 1\n[^]*^work: OK \(1 state, 1 changed\)/m, run.all);
    assert.match(fs.readFileSync(`${box}/.sandbox/qubes/work/private/home/user/data`, 'utf8'), /^mine\n.*mine\n$/);
  } finally {
    await qctl(['sandbox', 'destroy', box]);
  }
});

test("another version's daemon gives way once no qube runs", async (t) => {
  const box = await sandbox(t, { fleet: { form: 'folders', qubes: { work: { running: true } } } });
  const program = `${box.dir}/.sandbox/program.cjs`;
  const isReplaced = async () => {
    assert.equal((await box.exec('dom0', ['true'])).exitCode, 0);
    return !fs.readFileSync(program, 'utf8').endsWith('// another');
  };
  fs.appendFileSync(program, '// another');
  assert.deepEqual([await isReplaced(), (await box.states()).work], [false, 'Running']);
  for (const name of ['work', 'sys-firewall', 'sys-net']) await box.call('admin.vm.Kill', name);
  assert.equal(await isReplaced(), true);
});
