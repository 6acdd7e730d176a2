import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { failure } from '../support/jinja.ts';

// Each line is a filter, and the parameters that it has in Salt's branch of March 2025, but for those that docs/templates.md
// lists as missing.
test("every filter of Salt's is there with each of its parameters, or is refused by name", async () => {
  const missing = [];
  for (const line of fs
    .readFileSync(`${import.meta.dirname}/salt-filters.txt`, 'utf8')
    .trim()
    .split('\n')) {
    const [filter, ...names] = line.split(' ');
    for (const given of ['', ...names.map((name) => `${name}=none`)]) {
      const said = await failure(`{{ none | ${filter}(${given}) }}`);
      if (/no filter named|has no argument/.test(said)) missing.push(`${filter}(${given})`);
    }
  }
  assert.deepEqual(missing, []);
});
