import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sandbox } from '../support/sandbox.ts';

const box = await sandbox(undefined, {
  fleet: { form: 'folders', qubes: { work: { properties: { netvm: '' } } } },
  files: {
    'srv/user_salt/top.sls': "user: {'qubes:type:standalone': [match: pillar, hello]}",
    'srv/user_salt/hello.sls': 'hello: test.nop',
    'srv/user_pillar/top.sls': 'user: {work: [claim]}',
    'srv/user_pillar/claim.sls': 'qubes: {type: standalone}',
  },
});
const apply = async (...words) => (await box.run('--skip-dom0', '--targets=work', 'state.apply', ...words)).stdout;

test("a top that matches on qubes:type skips a qube by its class, whatever the pillar's files say", async () => {
  assert.match(await apply(), /^work: SKIP/m);
  assert.deepEqual(
    box.calls().filter((call) => /^admin\.vm\.(tag|feature)\..* work$/.test(call)),
    [],
  );
});

test('pillar= can replace qubes:type', async () => {
  assert.match(await apply('pillar={qubes: {type: standalone}}'), /^work: OK \(1 state/m);
});

test('a pillar file can replace qubes:type under ext_pillar_first', async () => {
  box.write({ 'etc/salt/minion.d/z.conf': 'ext_pillar_first: True' });
  assert.match(await apply(), /^work: OK \(1 state/m);
});

test('a top that matches on qubes:tags costs one call, unless pillar files can add tags', async () => {
  box.write({
    'etc/salt/minion.d/z.conf': '',
    'srv/user_salt/top.sls': "user: {'I@qubes:tags:office and not I@qubes:type:template': [hello]}",
    'srv/user_pillar/claim.sls': 'qubes: {tags: [office]}',
  });
  const before = box.calls().length;
  assert.match(await apply(), /^work: SKIP/m);
  assert.deepEqual(
    box
      .calls()
      .slice(before)
      .filter((call) => call.endsWith(' work')),
    ['admin.vm.tag.List+ work'],
  );
  box.write({ 'etc/salt/minion.d/z.conf': 'pillar_merge_lists: True' });
  assert.match(await apply(), /^work: OK \(1 state/m);
  box.write({ 'etc/salt/minion.d/z.conf': '' });
  await box.call('admin.vm.tag.Set', 'work', 'office');
  assert.match(await apply(), /^work: OK \(1 state/m);
});
