import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { execa } from 'execa';
import { dataLimit } from '../support/memory.ts';
import { needs } from '../support/needs.ts';
import { QCTL } from '../support/qctl.ts';
import { allChanges, verdicts, workbench } from './apply.ts';

const EDITS = [
  ['file.append', { text: 'z=9' }],
  ['file.prepend', { text: 'top', header: true }],
  ['file.replace', { pattern: '^a=.*$', repl: 'a=2' }],
  ['file.blockreplace', { content: 'in', append_if_not_found: true }],
  ['file.line', { mode: 'insert', location: 'end', content: 'last' }],
  ['file.line', { mode: 'ensure', after: '^a=1$', content: 'next' }],
  ['file.comment', { regex: '^a=1$' }],
  ['file.uncomment', { regex: 'b=1$' }],
  ['file.keyvalue', { key: 'a', value: 3 }],
  ['ini.options_present', { sections: { a: 4 } }],
];

test('every edit treats a file with a BOM, CRLF and Latin-1 like a clean one, and keeps them', async () => {
  const { out, apply, read } = workbench();
  const asSaved = (text) => `\xef\xbb\xbf${text.replaceAll('\n', '\r\n').replace('cafe', 'caf\xe9')}`;
  const clean = 'a=1\n#b=1\n; cafe\n';
  const states = EDITS.flatMap(([fn, args], index) => {
    fs.writeFileSync(out(`clean-${index}`), clean);
    fs.writeFileSync(out(`saved-${index}`), asSaved(clean), 'latin1');
    return [`clean-${index}`, `saved-${index}`].map((name) => [fn, name, args]);
  });
  assert.deepEqual(new Set(verdicts(await apply(states, 'test=True'))), new Set([null]));
  assert.equal(fs.readdirSync(out()).length, states.length);
  await apply(states);
  for (const [index, [fn]] of EDITS.entries()) {
    assert.notEqual(read(`clean-${index}`), clean, fn);
    assert.equal(read(`saved-${index}`, 'latin1'), asSaved(read(`clean-${index}`)), fn);
  }
  assert.deepEqual(allChanges(await apply(states)), []);
});

test('no edit touches a binary file', async () => {
  const { apply, read } = workbench({ 'out/blob': Buffer.from('a=1\n\0\n') });
  assert.deepEqual(new Set(verdicts(await apply(EDITS.map(([fn, args]) => [fn, 'blob', args])))), new Set([false]));
  assert.equal(read('blob'), 'a=1\n\0\n');
});

test('contents are written in the given encoding', async () => {
  const { apply, read } = workbench();
  const results = await apply([
    ['file.managed', 'utf-16', { contents: 'é', encoding: 'utf-16' }],
    ['file.managed', 'cp1252', { contents: 'é€', encoding: 'cp1252' }],
    ['file.managed', 'replaced', { contents: 'é€', encoding: 'latin-1', encoding_errors: 'replace' }],
    ['file.managed', 'strict', { contents: 'é', encoding: 'ascii' }],
  ]);
  assert.deepEqual(verdicts(results), [true, true, true, false]);
  assert.deepEqual(
    ['utf-16', 'cp1252', 'replaced'].map((name) => read(name, 'hex')),
    ['fffee9000a00', 'e9800a', 'e93f0a'],
  );
});

test('a file larger than the memory allowed is compared and copied', needs('prlimit'), async () => {
  const size = 320 * 2 ** 20;
  const { root, out } = workbench({ 'srv/salt/big': 'new', 'out/big': 'old' });
  for (const file of [`${root}/srv/salt/big`, out('big')]) fs.truncateSync(file, size);
  const call = [
    '--dom0-only',
    `--config-dir=${root}/etc/salt`,
    'state.single',
    'file.managed',
    out('big'),
    'source=salt://big',
  ];
  const { stdout } = await execa('prlimit', [dataLimit(size - 2 ** 20), process.execPath, QCTL, ...call]);
  assert.match(stdout, /Replace large file/);
  await execa('cmp', [`${root}/srv/salt/big`, out('big')]);
});
