import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { toDict, toPlain } from '../../src/base/python/data.ts';
import { findSite } from '../../src/cli/site.ts';
import { openDom0 } from '../../src/dom0/open.ts';
import { loadSettings } from '../../src/dom0/settings/load.ts';
import { callFunction } from '../../src/engine/context/call.ts';
import { assignedStates } from '../../src/engine/top/assign.ts';
import { failuresOf } from '../support/context.ts';
import { temporaryFolder, writeFiles } from '../support/qctl.ts';

/** Qubes' layout in a folder that stands for dom0, so every link's target has to be mapped. */
async function dom0() {
  const root = temporaryFolder();
  writeFiles(root, {
    'etc/salt/minion': 'id: dom0\nfile_roots: {base: [/srv/salt], user: [/srv/user_salt]}',
    'srv/salt/top.sls': "{{ salt.top.get_top('salt://_tops', opts, saltenv=None) | yaml }}",
    'srv/salt/my/init.top': "base:\n  dom0: [z, shared]\n  '*': [a]",
    'srv/user_salt/my/deep/two.top': 'base:\n  dom0: [shared, two]',
    'srv/pillar/secrets.top': "base: {'*': [secrets]}",
  });
  const [site, warnings] = [findSite({ QCTL_FOLDER_ROOT: root }), []];
  const settings = loadSettings(site, undefined, assert.fail);
  const emit = ({ diagnostic }) => warnings.push(diagnostic.message);
  const { context, filesForQubes } = await openDom0(site, settings, emit, new AbortController().signal);
  const call = async (fn, args = [], keywords = {}) =>
    toPlain(await callFunction(context, { fn, args, keywords: toDict(keywords) }));
  return { root, call, warnings, context, worker: { ...context, files: filesForQubes, dom0: undefined } };
}

test('tops are enabled and disabled as on Qubes', async () => {
  const { root, call } = await dom0();
  assert.deepEqual(await call('top.enable', ['my']), { 'my.top': { status: 'enabled' } });
  assert.deepEqual(await call('top.disabled'), { user: ['/srv/user_salt/my/deep/two.top'] });
  assert.deepEqual(await call('top.enable', ['my', 'my/deep/two.top']), {
    'my.top': { status: 'unchanged' },
    'my.deep.two.top': { status: 'enabled' },
  });
  assert.equal(fs.readlinkSync(`${root}/srv/salt/_tops/user/my.deep.two.top`), '/srv/user_salt/my/deep/two.top');
  assert.deepEqual(await call('top.disable', ['my']), { disabled: ['my.top'], unchanged: [] });
  assert.deepEqual(await call('top.disable', ['my']), { unchanged: ['my.top'] });
  assert.deepEqual(await call('top.enabled'), { user: ['/srv/salt/_tops/user/my.deep.two.top'] });
  await call('top.enable', ['secrets'], { pillar: true });
  assert.deepEqual(await call('top.is_enabled', ['secrets'], { pillar: true }), {
    enabled: { base: ['/srv/pillar/_tops/base/secrets.top'] },
  });
});

test('enabled tops add up, keep their order and their origins, and work without dom0', async () => {
  const { call, worker } = await dom0();
  await call('top.enable', ['my', 'my.deep.two']);
  const assignments = await assignedStates(worker);
  assert.deepEqual(
    assignments.map(({ sls }) => sls),
    ['z', 'shared', 'two', 'a'],
  );
  assert.deepEqual(
    [assignments[2].location.file, assignments[2].location.line],
    ['/srv/salt/_tops/user/my.deep.two.top', 2],
  );
});

test('one unknown name changes nothing', async () => {
  const { call } = await dom0();
  assert.match((await failuresOf(call('top.enable', ['my', 'secrets'])))[0], /add pillar=True/);
  assert.deepEqual(await call('top.enabled'), {});
});

test('a broken link is warned of and can be disabled, but a file is never removed', async () => {
  const { root, call, context, warnings } = await dom0();
  await call('top.enable', ['my']);
  fs.rmSync(`${root}/srv/salt/my/init.top`);
  assert.deepEqual(await assignedStates(context), []);
  assert.match(warnings[0], /my\.top is ignored/);
  assert.deepEqual((await call('top.disable', ['my'])).disabled, ['my.top']);
  writeFiles(root, { 'srv/salt/_tops/base/own.top': '' });
  assert.match((await failuresOf(call('top.disable', ['own'])))[0], /is not a link/);
});
