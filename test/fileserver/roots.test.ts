import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseSaltUrl } from '../../src/engine/fileserver/address.ts';
import { writeFiles } from '../support/qctl.ts';
import { servers, textOf } from './servers.ts';

test('an address may name its environment', () => {
  assert.deepEqual(parseSaltUrl('salt://a/b?saltenv=user', 'base'), { saltenv: 'user', path: 'a/b' });
  assert.deepEqual(parseSaltUrl('salt:///a?b', 'base'), { saltenv: 'base', path: 'a?b' });
  assert.equal(parseSaltUrl('/a/b', 'base'), undefined);
});

test('links are followed, and neither a loop nor a broken link stops a listing', async () => {
  const { files } = servers(
    { 'srv/salt/a/one': '1', 'elsewhere/two': '2' },
    { 'srv/salt/a/out': '@ROOT@/elsewhere', 'srv/salt/a/same': 'one', 'srv/salt/a/loop': '.', 'srv/salt/a/gone': 'x' },
  );
  assert.deepEqual(await files.list('base', 'a'), {
    files: ['a/one', 'a/out/two', 'a/same'],
    folders: ['a/loop', 'a/out'],
    links: [
      ['a/gone', 'x'],
      ['a/loop', '.'],
      ['a/same', 'one'],
    ],
  });
  assert.equal(await textOf(files, 'a/out/two'), '2');
});

test('a root that a glob matches is seen as soon as it exists', async () => {
  const { root, files } = servers({ 'etc/salt/minion.d/a.conf': 'file_roots: {base: [@ROOT@/formulas/*]}' });
  assert.equal(await textOf(files, 'new.sls'), undefined);
  writeFiles(root, { 'formulas/one/new.sls': 'new' });
  assert.equal(await textOf(files, 'new.sls'), 'new');
});

test('__env__ serves any environment that has a plain name', async () => {
  const { files } = servers({
    'etc/salt/minion.d/a.conf': 'file_roots: {__env__: [@ROOT@/envs/__env__]}',
    'envs/dev/a': 'dev',
    'private/a': 'private',
  });
  assert.equal(await textOf(files, 'a', 'dev'), 'dev');
  for (const saltenv of ['../private', '*', '..']) assert.equal(await textOf(files, 'a', saltenv), undefined);
});

test('ignored files are neither found nor listed', async () => {
  const { files } = servers({
    'etc/salt/minion.d/a.conf': "file_ignore_glob: ['*.swp']\nfile_ignore_regex: ['/\\.svn($|/)']",
    'srv/salt/a.swp': '',
    'srv/salt/.svn/b': '',
    'srv/salt/kept': '',
  });
  assert.deepEqual(await files.list('base', ''), { files: ['kept'], folders: [], links: [] });
  assert.equal(await files.find('base', '.svn/b'), undefined);
});
