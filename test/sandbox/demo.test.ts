import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { execa } from 'execa';
import { AS_NOBODY, openCopy, variablesFor } from '../support/ordinary-user.ts';

const prefix = process.getuid() === 0 ? AS_NOBODY : [];

test('the demo provisions its fleet without root, and its suggestions work', async (t) => {
  const copy = openCopy('dist', 'targets');
  const run = (...command) => {
    const [program, ...args] = [...prefix, ...command];
    return execa(program, args, { cwd: copy, env: variablesFor(copy) });
  };
  const { stdout } = await run('sh', 'targets/demo/run.sh');
  const [, box] = /The sandbox stays in (\S+),/.exec(stdout);
  t.after(() => fs.existsSync(box) && run('node', 'dist/qctl.js', 'sandbox', 'destroy', box));
  const [, first, second] = stdout.split(/The (?:first|second) run/);
  assert.equal(JSON.parse(fs.readFileSync(`${box}/.sandbox/format.json`, 'utf8')).node, false);
  assert.match(first, /^work: OK.*changed/m);
  assert.match(second, /^work: OK/m);
  assert.match(second, /^untrusted: SKIP/m);
  assert.doesNotMatch(second, /[1-9]\d* changed|changed=/);

  const suggestions = stdout.split('Try:\n')[1].match(/^ {2}\S.*/gm);
  const tried = await run('sh', '-ec', suggestions.join('\n'));
  assert.match(tried.stdout, /starts from tpl-workstation[^]*ada@work\.example[^]*\+\s*name = Grace/);
  assert.match(tried.stdout, /^3 of 3 passed\.$/m);
  assert.match(tried.stdout, /^work: OK \(3 states, 2 changed\)/m);
  assert.doesNotMatch(tried.stdout + tried.stderr, /warning|correct-horse/);
  assert.equal(fs.existsSync(box), false);
});
