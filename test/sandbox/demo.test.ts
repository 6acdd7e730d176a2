import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { execa } from 'execa';
import { PROJECT, temporaryFolder } from '../support/qctl.ts';

const AS_NOBODY = ['setpriv', '--reuid=65534', '--regid=65534', '--clear-groups'];

for (const prefix of process.getuid() === 0 ? [[], AS_NOBODY] : [[]]) {
  test(`the demo provisions its fleet, and its suggestions work${prefix.length > 0 ? ', without root' : ''}`, async (t) => {
    // The checkout may be closed to other users.
    const copy = temporaryFolder();
    for (const name of ['dist', 'targets']) fs.cpSync(`${PROJECT}/${name}`, `${copy}/${name}`, { recursive: true });
    fs.chmodSync(copy, 0o777);
    const run = (...command) => {
      const [program, ...args] = [...prefix, ...command];
      return execa(program, args, { cwd: copy, env: { TMPDIR: copy, NODE_EXTRA_CA_CERTS: undefined } });
    };
    const { stdout } = await run('sh', 'targets/demo/run.sh');
    const [, box] = /The sandbox stays in (\S+),/.exec(stdout);
    t.after(() => fs.existsSync(box) && run('node', 'dist/qctl.js', 'sandbox', 'destroy', box));
    const [, first, second] = stdout.split(/The (?:first|second) run/);
    assert.match(first, /^work: OK.*changed/m);
    assert.match(second, /^work: OK/m);
    assert.match(second, /^untrusted: SKIP/m);
    assert.doesNotMatch(second, /[1-9]\d* changed|changed=/);

    const tried = await run('sh', '-ec', stdout.split('Try:\n')[1]);
    assert.match(tried.stdout, /starts from tpl-workstation[^]*ada@work\.example[^]*\+\s*name = Grace/);
    assert.equal(fs.existsSync(box), false);
  });
}
