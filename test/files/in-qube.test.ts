import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { execa } from 'execa';
import { shellSplit } from '../../src/base/python/shlex.ts';
import { comparable, readCases } from '../conformance/play.ts';
import { needs } from '../support/needs.ts';
import { MINION, writeFiles } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';

/** Every case has a folder here, in dom0 for its roots and in the qube for what its states act on. */
const CASES = '/srv/cases';

const DESCRIBE_TREES = `
import json, os, pathlib, sys
def describe(path):
    if path.is_symlink(): return '-> ' + os.readlink(path)
    return format(path.stat().st_mode & 0o7777, 'o') + ('/' if path.is_dir() else ' ' + path.read_bytes().decode())
outs = pathlib.Path(sys.argv[1]).glob('*/out')
json.dump({out.parent.name: {str(p.relative_to(out)): describe(p) for p in out.rglob('*')} for out in outs}, sys.stdout)
`;

const isRun = ({ title }) => /^run(-text|-fails)? /.test(title);
const rooted = (text, name) => text.replaceAll('@ROOT@', `${CASES}/${name}`);

async function prepare(box, { name, steps }) {
  const root = `${box.dir}${CASES}/${name}`;
  for (const folder of ['out', 'srv/salt', 'srv/pillar']) fs.mkdirSync(`${root}/${folder}`, { recursive: true });
  for (const { title, body } of steps.filter((step) => !isRun(step))) {
    if (title === 'sh') await execa('sh', ['-ec', body], { cwd: root });
    else writeFiles(root, { [title]: rooted(body, name) });
  }
}

async function play(box, { name, steps }) {
  box.write({ 'etc/salt/minion.d/z.conf': rooted(MINION.slice(MINION.indexOf('file_roots')), name) });
  for (const { title, want } of steps.filter(isRun)) {
    const args = shellSplit(title)
      .slice(1)
      .filter((word) => !word.startsWith('--out'));
    const { exitCode, value, all } = await box.json('--skip-dom0', '--targets=work', '--isolation=jail', ...args);
    const { ok, out } = JSON.parse(rooted(want, name));
    assert.equal(exitCode === 0, ok, all);
    if (out) assert.deepEqual(comparable(value.work), out);
  }
}

test("every sixth of Salt's recorded file cases holds inside a qube", needs('namespaces'), async (t) => {
  process.umask(0o022);
  // A file of grains in /etc/salt is dom0's own.
  const cases = readCases('file')
    .filter(({ steps }) => !steps.some(({ title }) => title === 'etc/salt/grains'))
    .filter((_, n) => n % 6 === 0);
  const box = await sandbox(t, { fleet: { qubes: { work: { label: 'blue', running: true } } } });
  for (const one of cases) await prepare(box, one);
  const { stdout: input } = await execa('tar', ['-cC', box.dir, CASES.slice(1)], { encoding: 'buffer' });
  assert.equal((await box.exec('work', ['tar', '-xC', '/'], { input })).exitCode, 0);

  for (const one of cases) await t.test(one.name, () => play(box, one));

  const trees = JSON.parse((await box.exec('work', ['python3', '-c', DESCRIBE_TREES, CASES])).stdout);
  for (const { name, steps } of cases)
    assert.deepEqual(trees[name], JSON.parse(rooted(steps.at(-1).want, name)).tree ?? {}, name);
});
