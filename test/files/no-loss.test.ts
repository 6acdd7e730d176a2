import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { exclusively } from '../../src/dom0/host/edit-lock.ts';
import { localHost } from '../../src/dom0/host/local-host.ts';
import { bareLinesOf } from '../../src/system/files/lines.ts';
import { readTextFile } from '../../src/system/files/text-file.ts';
import { unifiedDiff } from '../../src/system/files/unified-diff.ts';
import { needs } from '../support/needs.ts';
import { temporaryFolder, tree } from '../support/qctl.ts';
import { runStates } from '../support/run-states.ts';
import { allChanges, verdicts, workbench } from './apply.ts';

const numbered = (word, count) => Array.from({ length: count }, (_, n) => `${word} ${n}`);
const linesOf = (file) => fs.readFileSync(file, 'utf8').trimEnd().split('\n');
const EDITS = {
  append: (line) => `file.append: [name: FILE, text: ${line}]`,
  prepend: (line) => `file.prepend: [name: FILE, text: ${line}]`,
  replace: (line) => `file.replace: [name: FILE, pattern: '^first$', repl: 'first\\n${line}', backup: False]`,
};
const editsBy = (word, file) =>
  numbered(word, 30)
    .map((line, n) => `${line}: {${Object.values(EDITS)[n % 3](line).replace('FILE', file)}}`)
    .join('\n');

test("two runs and a writer with an open >> lose none of each other's lines", async () => {
  const file = `${temporaryFolder()}/f`;
  fs.writeFileSync(file, 'first\n');
  const { run } = tree({ 'srv/salt/a.sls': editsBy('a', file), 'srv/salt/b.sls': editsBy('b', file) });
  const both = async () => {
    for (const { exitCode, all } of await Promise.all(['a', 'b'].map((sls) => run('state.apply', sls))))
      assert.equal(exitCode, 0, all);
  };
  const ours = ['first', ...numbered('a', 30), ...numbered('b', 30)];
  await both();
  assert.deepEqual(linesOf(file).sort(), ours.sort());

  fs.writeFileSync(file, 'first\n');
  const [log, theirs] = [fs.openSync(file, 'a'), []];
  const writer = setInterval(() => fs.writeSync(log, `log ${theirs.push(`log ${theirs.length + 1}`)}\n`), 2);
  await both().finally(() => clearInterval(writer));
  assert.deepEqual(linesOf(file).sort(), [...ours, ...theirs].sort());
});

test('a run does not take the room that another is filling for the bytes of a binary file', async () => {
  const file = `${temporaryFolder()}/f`;
  const host = localHost();
  const [reading] = await exclusively(file, async () => {
    fs.writeFileSync(file, 'first\n\0\0\0\0\0\0\0');
    const begun = readTextFile(host, file);
    await Promise.race([begun, sleep(50)]);
    fs.writeFileSync(file, 'first\nsecond\n');
    return [begun];
  });
  assert.equal((await reading).text, 'first\nsecond\n');
  fs.writeFileSync(file, 'first\0');
  await assert.rejects(readTextFile(host, file), /binary file/);
  await host.close();
});

test("an append's diff is that of the whole file", async () => {
  const texts = [
    '',
    'a',
    '\n\n\n\n\n\n',
    'a\nb\nc\n',
    'a\nb\nc\nd\ne',
    'a\r\nb\r\nc\r\nd\r\ne\r\n',
    numbered('é', 50).join('\n'),
  ];
  const { out, apply, read } = workbench(Object.fromEntries(texts.map((text, n) => [`out/${n}`, text])));
  const results = await apply(texts.map((_, n) => ['file.append', `${n}`, { text: 'new' }]));
  for (const [n, text] of texts.entries())
    assert.equal(
      results[n].changes.diff,
      unifiedDiff(bareLinesOf(text), bareLinesOf(read(`${n}`))).join('\n'),
      out(`${n}`),
    );
});

test('every edit keeps hard links', needs('patch'), async () => {
  const { out, apply, read } = workbench({ 'out/f': 'a\n', 'srv/salt/p': '--- f\n+++ f\n@@ -1 +1 @@\n-b\n+c\n' });
  fs.linkSync(out('f'), out('twin'));
  const results = await apply([
    ['file.managed', 'f', { contents: 'b' }],
    ['file.patch', '', { source: 'salt://p' }],
    ['file.hardlink', 'f.bak', { target: out('f') }],
    ['file.replace', 'f', { pattern: 'c', repl: 'd' }],
    ['file.append', 'f', { text: 'e' }],
  ]);
  assert.deepEqual(verdicts(results), [true, true, true, true, true]);
  assert.deepEqual([read('twin'), read('f.bak'), fs.statSync(out('f')).nlink], ['d\ne\n', 'c\n', 2]);
});

test('no state destroys what a link leads to in place of the link', async () => {
  const dir = temporaryFolder();
  fs.mkdirSync(`${dir}/real/inner`, { recursive: true });
  fs.writeFileSync(`${dir}/real/f`, 'kept');
  for (const [link, target] of Object.entries({ folder: 'real', inner: 'real/inner', file: 'real/f', far: 'file' }))
    fs.symlinkSync(target, `${dir}/${link}`);
  const before = fs.readdirSync(dir, { recursive: true }).sort();
  const states = [
    'file.absent: [name: @/folder/.]',
    'file.absent: [name: @/folder/./]',
    'file.absent: [name: @/inner/..]',
    'file.directory: [name: @/inner/.., clean: True]',
    'file.rename: [name: @/real/f, source: @/file, force: True]',
    'file.rename: [name: @/real/f, source: @/far, force: True]',
    'file.rename: [name: @/real, source: @/file, force: True]',
    'file.rename: [name: @/inner/., source: @/far, force: True]',
    'file.symlink: [name: @/real/f, target: @/file, force: True]',
    'file.symlink: [name: @/real, target: real/f, force: True]',
    'file.directory: [name: @/file, backupname: @/real/f, force: True]',
    'module.run: [file.remove: [@/inner/..]]',
    'module.run: [file.move: [@/file, @/real/f]]',
    'module.run: [file.rename: [@/file, @/real/f]]',
  ];
  const long = (state) => state.replace(/^(\w+)\.(\w+): \[/, '$1: [$2, ').replaceAll('@', dir);
  const { byId } = await runStates(states.map((state, n) => `s${n}: {${long(state)}}`).join('\n'));
  for (const [n, state] of states.entries()) {
    assert.equal(byId[`s${n}`].result, false, state);
    assert.match(byId[`s${n}`].comment, /ends in '\.'|after a link|would destroy|lead to itself/, state);
  }
  assert.deepEqual(fs.readdirSync(dir, { recursive: true }).sort(), before);
  assert.equal(fs.readFileSync(`${dir}/far`, 'utf8'), 'kept');
});

test('file.rename moves a hard link onto its twin, and a file and a folder onto each other', async () => {
  const { out, apply, read } = workbench({ 'out/a': 'a', 'out/dir/x': 'x', 'out/other/y': 'y' });
  fs.linkSync(out('a'), out('b'));
  const renames = [
    ['b', 'a'],
    ['dir', 'b'],
    ['dir', 'other'],
  ];
  const results = await apply(renames.map(([to, from]) => ['file.rename', to, { source: out(from), force: true }]));
  assert.deepEqual(verdicts(results), [true, true, true]);
  assert.deepEqual([fs.readdirSync(out(), { recursive: true }), read('dir/y')], [['dir', 'dir/y'], 'y']);
});

test('file.recurse copies names that are not UTF-8, and clean keeps the copies', async () => {
  const { root, out, apply } = workbench({ 'srv/salt/d/plain': '' });
  const latin = (path) => Buffer.from(path, 'latin1');
  fs.mkdirSync(latin(`${root}/srv/salt/d/\xfc`));
  fs.writeFileSync(latin(`${root}/srv/salt/d/\xfc/caf\xe9.txt`), 'bytes');
  fs.symlinkSync(latin('\xfc/caf\xe9.txt'), latin(`${root}/srv/salt/d/l\xe9`));
  const states = [['file.recurse', 'd', { source: 'salt://d', clean: true, keep_symlinks: true }]];
  assert.deepEqual(verdicts(await apply(states)), [true]);
  assert.deepEqual(allChanges(await apply(states)), []);
  assert.equal(fs.readFileSync(latin(out('d/l\xe9')), 'utf8'), 'bytes');
});

test("a template writes the whole of a command's long output", async () => {
  const { apply, read } = workbench({ 'srv/salt/t': `{{ salt['cmd.run']('seq 1000001 2200000') }}` });
  assert.deepEqual(verdicts(await apply([['file.managed', 'f', { source: 'salt://t', template: 'jinja' }]])), [true]);
  assert.equal(read('f').length, 1_200_000 * 8 - 1);
});
