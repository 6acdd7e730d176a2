import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { execa } from 'execa';
import { PROJECT, temporaryFolder } from '../support/qctl.ts';

const folder = temporaryFolder();
fs.writeFileSync(`${folder}/salt-call`, `#!/bin/sh\necho '{"local": ["new"]}'\n`, { mode: 0o755 });

async function record(text, ...flags) {
  fs.writeFileSync(`${folder}/a.cases`, text);
  const args = ['--import=tsx', 'test/conformance/record.ts', `--salt-call=${folder}/salt-call`, `${folder}/a.cases`];
  const { exitCode, stderr } = await execa(process.execPath, [...args, ...flags], { cwd: PROJECT, reject: false });
  return { exitCode, stderr, text: fs.readFileSync(`${folder}/a.cases`, 'utf8') };
}

test('the recorder writes the results of the chosen cases, and keeps all else', async () => {
  const [old, fresh] = ['-- want --\n{"old":\n 1}\n', '-- want --\n{"ok": true,\n "out": [\n  "new"\n ]}\n'];
  const file = (first, last) =>
    `A note.\n=== a1\nWhy.\n-- run x.y --\nsays: new\n${first}=== b\n-- run x.y --\n${old}=== a2\n-- run x.y --${last}`;
  assert.equal((await record(file(old, ''), '--only=a')).text, file(fresh, `\n${fresh}`));
});

test('it refuses a case that gives Salt a root, and writes nothing', async () => {
  const text = '=== a\n-- run x.y --\n=== b\n-- srv/salt/s.sls --\nx: {cmd.run: [root: /]}\n-- run state.apply s --\n';
  const result = await record(text);
  assert.match(result.stderr, /a\.cases: b: it gives Salt a root/);
  assert.deepEqual([result.exitCode, result.text], [1, text]);
});
