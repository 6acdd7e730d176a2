import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { execaSync } from 'execa';
import { needs } from '../support/needs.ts';
import { allChanges, verdicts, workbench } from './apply.ts';

const PACK = `
import io, json, sys, tarfile, zipfile
TYPES = dict(file=tarfile.REGTYPE, link=tarfile.SYMTYPE, hard=tarfile.LNKTYPE, pipe=tarfile.FIFOTYPE)
for path, members in json.load(sys.stdin).items():
    is_zip = path.endswith('.zip')
    with zipfile.ZipFile(path, 'w') if is_zip else tarfile.open(path, 'w:' + path.split('.')[-1]) as archive:
        for kind, name, text in members:
            if is_zip:
                info = zipfile.ZipInfo(name)
                info.external_attr = (0o120777 if kind == 'link' else 0o100644) << 16
                archive.writestr(info, text)
            else:
                info = tarfile.TarInfo(name)
                info.type, info.linkname, info.size = (TYPES[kind], '', len(text)) if kind == 'file' else (TYPES[kind], text, 0)
                archive.addfile(info, io.BytesIO(text.encode()))
`;

/** Writes archives into `root`, each from a list of `[kind, name, contents or target]`. */
const pack = (root, archives) => execaSync('python3', ['-c', PACK], { cwd: root, input: JSON.stringify(archives) });
const python = needs('python3');

test('an archive that reaches outside its folder is refused whole', python, async () => {
  const { root, out, apply } = workbench({ 'outside/kept': 'precious' });
  const outside = `${root}/outside`;
  const archives = {
    'climbs.tar': [
      ['file', 'a/fine', 'x'],
      ['file', 'a/../../../outside/kept', 'x'],
    ],
    'absolute.tar': [['file', `${outside}/kept`, 'x']],
    'through-link.tar': [
      ['link', 'a/l', outside],
      ['file', 'a/l/kept', 'x'],
    ],
    'link-over-folder.tar': [
      ['file', 'a/l/kept', 'x'],
      ['link', 'a/l', outside],
    ],
    'hard-link.tar': [
      ['hard', 'a/h', `${outside}/kept`],
      ['file', 'a/h', 'x'],
    ],
    'hard-link-to-link.tar': [
      ['link', 'a/l', `${outside}/kept`],
      ['hard', 'a/h', 'a/l'],
    ],
    'pipe.tar': [['pipe', 'a/p', '']],
    'climbs.zip': [['file', '../../outside/kept', 'x']],
    'through-link.zip': [
      ['link', 'a/l', outside],
      ['file', 'a/l/kept', 'x'],
    ],
  };
  pack(root, archives);
  const states = Object.keys(archives).map((name) => [
    'archive.extracted',
    name,
    { source: `${root}/${name}`, enforce_toplevel: false },
  ]);
  for (const { result, comment } of await apply(states))
    assert.deepEqual([result, /Refusing to extract/.test(comment)], [false, true], comment);
  assert.deepEqual(fs.readdirSync(out()), []);
  assert.equal(fs.readFileSync(`${outside}/kept`, 'utf8'), 'precious');
});

test('nothing is written through a link that is already in the folder', python, async () => {
  const { root, out, apply, read } = workbench({ 'outside/kept': 'precious' });
  pack(root, {
    'a.tar': [
      ['file', 'a/kept', 'new'],
      ['link', 'a/f', `${root}/outside/kept`],
      ['file', 'a/f', 'new'],
    ],
  });
  fs.symlinkSync(`${root}/outside`, out('a'));
  const source = `${root}/a.tar`;
  const results = await apply([
    ['archive.extracted', '', { source }],
    ['archive.extracted', '', { source, force: true }],
  ]);
  assert.deepEqual(verdicts(results), [false, true]);
  assert.deepEqual([read('a/kept'), read('a/f'), read('../outside/kept')], ['new', 'new', 'precious']);
});

test('each compression is read, hard links stay links, and a broken archive removes nothing', python, async () => {
  const { root, out, apply, read } = workbench({ 'out/broken/a/f': 'precious' });
  const members = [
    ['file', 'a/f', 'x'.repeat(5000)],
    ['hard', 'a/h', 'a/f'],
    ['file', 'a/doc/skip', ''],
  ];
  const names = ['a.tar', 'a.tar.gz', 'a.tar.bz2', 'a.tar.xz'];
  pack(root, Object.fromEntries([...names, 'broken.tar'].map((name) => [name, members])));
  fs.truncateSync(`${root}/broken.tar`, 2000);
  const states = names.map((name) => [
    'archive.extracted',
    name,
    { source: `${root}/${name}`, options: '--exclude doc' },
  ]);
  const results = await apply([
    ...states,
    ['archive.extracted', 'broken', { source: `${root}/broken.tar`, clean: true }],
  ]);
  assert.deepEqual(verdicts(results), [true, true, true, true, false]);
  for (const name of names) {
    assert.deepEqual(fs.readdirSync(out(name), { recursive: true }).sort(), ['a', 'a/f', 'a/h']);
    assert.equal(fs.statSync(out(`${name}/a/h`)).nlink, 2);
  }
  assert.equal(read('broken/a/f'), 'precious');
  assert.deepEqual(allChanges(await apply(states)), []);
});

test('source_hash_update extracts a new release over the same names', python, async () => {
  const { root, apply, read } = workbench();
  const states = [['archive.extracted', '', { source: `${root}/a.tar`, source_hash_update: true }]];
  for (const release of ['one', 'two']) {
    pack(root, { 'a.tar': [['file', 'a/f', release]] });
    await apply(states);
    assert.equal(read('a/f'), release);
  }
  assert.deepEqual(allChanges(await apply(states)), []);
});

test('what is extracted gets the owner', needs('python3', 'root'), async () => {
  const { root, out, apply } = workbench();
  pack(root, {
    'a.tar': [
      ['file', 'a/f', 'x'],
      ['link', 'a/l', root],
    ],
  });
  const states = [['archive.extracted', '', { source: `${root}/a.tar`, user: 4321 }]];
  assert.equal((await apply(states))[0].changes['updated ownership'], true);
  assert.deepEqual(
    [out('a'), out('a/f'), out('a/l'), root].map((file) => fs.lstatSync(file).uid),
    [4321, 4321, 4321, 0],
  );
  assert.deepEqual(allChanges(await apply(states)), []);
});

test('enforce_ownership_on does not follow a link of the archive', needs('root', 'python3'), async () => {
  const { root, out, apply } = workbench({ 'outside/kept': '' });
  pack(root, { 'a.tar': [['link', 'a/l', `${root}/outside`]] });
  const given = { source: `${root}/a.tar`, user: 4321, enforce_ownership_on: out('a/l/kept') };
  assert.match((await apply([['archive.extracted', '', given]]))[0].comment, /A link leads .* outside/);
});
