import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { PROJECT, temporaryFolder, writeFiles } from '../support/qctl.ts';

const NOTE = `/home/user/note: {file.managed: [contents: "{{ 'é{}'.format(1) }}"]}`;

async function runsTheMainJob(program) {
  const folder = temporaryFolder();
  const box = path.join(folder, 'box');
  const qctl = (...args) => execa(program, args, { cwd: folder });
  await qctl('sandbox', 'create', box);
  try {
    writeFiles(box, { 'srv/salt/note.sls': NOTE });
    assert.match(
      (await qctl('--sandbox', box, '--skip-dom0', '--targets=default-dvm', 'state.apply', 'note')).stdout,
      /^default-dvm: OK/,
    );
    assert.equal((await qctl('sandbox', 'exec', box, 'default-dvm', '--', 'cat', '/home/user/note')).stdout, 'é1');
  } finally {
    await qctl('sandbox', 'destroy', box);
  }
}

const dist = temporaryFolder();
fs.cpSync(`${PROJECT}/dist`, dist, { recursive: true, filter: (file) => !/\/types$|\.(rpm|map)$/.test(file) });
const textOf = (file) => new TextDecoder('utf-8', { fatal: true }).decode(fs.readFileSync(path.join(dist, file)));

test('dist needs no node_modules beside it', () => runsTheMainJob(`${dist}/qctl.js`));

test("what is installed is text, and qctl's own files hold no one else's code", () => {
  const files = fs.readdirSync(dist, { recursive: true }).filter((name) => fs.statSync(`${dist}/${name}`).isFile());
  for (const file of files) {
    const unreadable = file.startsWith('vendor/') ? /\0/ : /\0|^.{2000}|^\/\/ \S*node_modules\//m;
    assert.equal(unreadable.exec(textOf(file))?.[0], undefined, file);
  }
  assert.match(textOf('worker.js'), /^async function runJob\(/m);
  assert.equal(textOf('targets/agent.py'), fs.readFileSync(`${PROJECT}/targets/agent.py`, 'utf8'));
});

test('a compile cache is used only in a folder that is closed to others', async () => {
  const root = temporaryFolder();
  const folder = `${root}/qctl-compile-cache-${process.geteuid()}`;
  // Node 20 has no such cache, so this tells which folder a newer one would be given.
  writeFiles(root, { 'spy.cjs': "require('node:module').enableCompileCache = console.error;" });
  const args = [`--require=${root}/spy.cjs`, `${dist}/qctl.js`, '--version'];
  const given = async () => (await execa(process.execPath, args, { env: { TMPDIR: root } })).stderr;
  assert.deepEqual([await given(), fs.statSync(folder).mode & 0o777], [folder, 0o700]);
  fs.renameSync(folder, `${root}/elsewhere`);
  fs.symlinkSync('elsewhere', folder);
  assert.equal(await given(), '');
  fs.unlinkSync(folder);
  fs.mkdirSync(folder);
  fs.chmodSync(folder, 0o777);
  assert.equal(await given(), '');
  if (process.geteuid() !== 0) return;
  fs.chmodSync(folder, 0o700);
  fs.chownSync(folder, 65534, 65534);
  assert.equal(await given(), '');
});
