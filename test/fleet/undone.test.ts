import assert from 'node:assert/strict';
import { test } from 'node:test';
import { whatQubesUndoes } from '../../src/worker/undone.ts';

const host = { realpath: async (path) => path, stat: async () => undefined };

const reportOn = (...paths) =>
  paths.map((place) => ({ id: 'id', fn: 'file.managed', result: true, changed: true, place }));

test('a file that is kept in both the home and /etc/skel gets no note, and a folder is named once', async () => {
  const report = reportOn('/home/user/.a', '/etc/skel/.a', '/home/user/b/', '/home/user/b', '/etc/skel/c');
  assert.match((await whatQubesUndoes(host, 'TemplateVM', report))[0], /template: \/home\/user\/b;/);
  assert.match((await whatQubesUndoes(host, 'AppVM', report))[0], /halts: \/etc\/skel\/c;/);
});
