import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { entriesOf } from '../../src/authoring/doc/declaration.ts';
import { referencePages } from '../../src/authoring/doc/reference.ts';
import { builtInFunctions, builtInStates } from '../../src/dom0/modules/catalogues.ts';
import { PROJECT, tree } from '../support/qctl.ts';

test("the reference is what 'npm run docs' writes", () => {
  const folder = path.join(PROJECT, 'docs/reference');
  const pages = referencePages(entriesOf({ states: builtInStates, functions: builtInFunctions }));
  assert.deepEqual(fs.readdirSync(folder).sort(), [...pages.keys()].sort());
  for (const [name, text] of pages) assert.equal(fs.readFileSync(path.join(folder, name), 'utf8'), text, name);
});

test('doc shows a state with its arguments, and a near name for a typo', async () => {
  const { run } = tree();
  assert.match(
    (await run('doc', 'qvm.clone')).stdout,
    /qvm\.clone \(state\)[^]*source \(a string; required\)[^]*qvm\.clone \(function\)/,
  );
  const typo = await run('doc', 'file.manged');
  assert.equal(typo.exitCode, 1);
  assert.match(typo.stderr, /Did you mean 'file.managed'/);
});
