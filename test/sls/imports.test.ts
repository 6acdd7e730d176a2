import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { sourceOf } from '../../src/base/source.ts';
import { openFileServers } from '../../src/dom0/fileserver/open.ts';
import { runJinja } from '../../src/engine/sls/jinja.ts';
import { contextOf } from '../support/context.ts';

const { context, root } = await contextOf({
  'srv/salt/lib/outer.jinja': "{% include './inner.jinja' %}",
  'srv/salt/lib/inner.jinja': 'served',
  'srv/user_pillar/keys.yaml': 'pillar',
  'elsewhere/note': 'outside',
});
fs.symlinkSync(`${root}/srv/user_pillar/keys.yaml`, `${root}/srv/salt/link`);
const { filesForQubes } = openFileServers(context.dom0.site, context.settings, () => {});
const worker = { ...context, dom0: undefined, files: filesForQubes };

async function included(from, file) {
  const source = sourceOf(`{% include '${root}/${file}' %}`, 'a.sls');
  return (await runJinja(source, { context: { ...from, saltenv: 'user' }, sls: 'a' })).text;
}

test('dom0 imports any file of its own by an absolute path', async () => {
  assert.equal(await included(context, 'srv/salt/lib/outer.jinja'), 'served');
  assert.equal(await included(context, 'srv/user_pillar/keys.yaml'), 'pillar');
  assert.equal(await included(context, 'elsewhere/note'), 'outside');
  await assert.rejects(included(context, 'elsewhere'), /is not found/);
});

test('a worker imports from the roots of any environment, and nothing else', async () => {
  assert.equal(await included(worker, 'srv/salt/lib/outer.jinja'), 'served');
  for (const file of [
    'srv/user_pillar/keys.yaml',
    'srv/salt/../user_pillar/keys.yaml',
    'srv/salt/link',
    'elsewhere/note',
  ])
    await assert.rejects(included(worker, file), /is not found/);
});
