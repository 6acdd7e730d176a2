import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { needs } from '../support/needs.ts';
import { inRepository, servers, textOf } from './servers.ts';

/** dom0 gets each path, so it is the guard that keeps it from a qube. */
async function assertWithheld({ files, filesForQubes }, ...paths) {
  const listed = JSON.stringify(await filesForQubes.list('base', ''));
  for (const path of paths) {
    const file = await files.find('base', path);
    assert.ok(file, path);
    assert.equal(await filesForQubes.find('base', path), undefined, path);
    await assert.rejects(filesForQubes.read(file));
    await assert.rejects(filesForQubes.hash(file, 'sha256'));
    assert.ok(!listed.includes(`"${path}"`), path);
    assert.ok(!(await filesForQubes.list('base', path.replace(/\/?[^/]*$/, ''))).files.includes(path), path);
  }
}

test('a pillar root under a file root is withheld, with a warning', async () => {
  const opened = servers({
    'etc/salt/minion.d/a.conf': 'pillar_roots: {base: [@ROOT@/srv/salt/pillar], __env__: [@ROOT@/srv/salt/p-__env__]}',
    'srv/salt/pillar/deep/secret.sls': 's',
    'srv/salt/p-dev/secret.sls': 's',
    'srv/salt/pillar-notes': 'open',
  });
  await assertWithheld(opened, 'pillar/deep/secret.sls', 'p-dev/secret.sls');
  assert.deepEqual(await opened.filesForQubes.list('base', ''), { files: ['pillar-notes'], folders: [], links: [] });
  assert.match(opened.warnings[0], /secret\.sls is not served to qubes/);
});

test('a pillar file is withheld through links in either direction, and through a hard link', async () => {
  const opened = servers(
    { 'srv/pillar/secret.sls': 's', 'srv/salt/linked.sls': 's', 'srv/salt/shared/a.sls': 's', 'other/open': 'open' },
    {
      'srv/salt/file': '../pillar/secret.sls',
      'srv/salt/folder': '@ROOT@/srv',
      'srv/salt/open': '@ROOT@/other/open',
      'srv/pillar/linked.sls': '../salt/linked.sls',
      'srv/user_pillar/shared': '../salt/shared',
    },
  );
  fs.linkSync(`${opened.root}/srv/pillar/secret.sls`, `${opened.root}/srv/salt/hard`);
  await assertWithheld(opened, 'file', 'folder/pillar/secret.sls', 'linked.sls', 'shared/a.sls', 'hard');
  assert.equal(await textOf(opened.filesForQubes, 'open'), 'open');
});

test('a file that joins the pillar during a run is withheld from then on', async () => {
  const opened = servers({ 'srv/salt/late.sls': 's' });
  assert.equal(await textOf(opened.filesForQubes, 'late.sls'), 's');
  opened.link('srv/pillar/new/late.sls', '../../salt/late.sls');
  await assertWithheld(opened, 'late.sls');
});

test('.git is withheld, by name and through a link', async () => {
  const opened = servers({ 'srv/salt/f/.git/config': 'c', 'srv/salt/.gitignore': 'i' }, { 'srv/salt/g': 'f/.git' });
  await assertWithheld(opened, 'f/.git/config', 'g/config');
  assert.equal(await textOf(opened.filesForQubes, '.gitignore'), 'i');
});

test('a path that is absolute, climbs or holds a NUL finds nothing', async () => {
  const { root, files, filesForQubes } = servers({ 'srv/outside': 'o', 'srv/salt/a/b': 'b' });
  for (const server of [files, filesForQubes]) {
    for (const path of ['../outside', 'a/../../outside', `${root}/srv/outside`, '/a/b', 'a/b\0', '..', '/']) {
      assert.equal(await server.find('base', path), undefined, path);
      assert.deepEqual((await server.list('base', path)).files, [], path);
    }
  }
  assert.deepEqual([await textOf(files, 'a/../a/b'), await textOf(filesForQubes, 'a/../a/b')], ['b', undefined]);
});

test('only regular files are served, and a made-up source is not believed', async () => {
  const { root, filesForQubes } = servers({ 'srv/salt/a/b': 'b', 'srv/pillar/secret.sls': 's' });
  execFileSync('mkfifo', [`${root}/srv/salt/pipe`]);
  for (const path of ['pipe', 'a', '']) assert.equal(await filesForQubes.find('base', path), undefined);
  assert.deepEqual((await filesForQubes.list('base', '')).files, ['a/b']);
  const forged = { saltenv: 'base', path: 'a/b', source: `${root}/srv/pillar/secret.sls` };
  assert.equal((await filesForQubes.read(forged)).toString(), 'b');
});

test('a pillar file is withheld where git serves it too', needs('git'), async () => {
  const opened = servers({
    'etc/salt/minion.d/a.conf': `fileserver_backend: [gitfs]
gitfs_remotes: [file://@ROOT@/repo]
pillar_roots: {base: [@ROOT@/repo/pillar]}`,
    'repo/pillar/secret.sls': 's',
    'repo/open.sls': 'open',
  });
  inRepository(opened.root, 'ln -s pillar/secret.sls link; save');
  await assertWithheld(opened, 'pillar/secret.sls', 'link');
  assert.equal(await textOf(opened.filesForQubes, 'open.sls'), 'open');
});
