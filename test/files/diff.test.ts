import assert from 'node:assert/strict';
import { test } from 'node:test';
import { execaSync } from 'execa';
import fc from 'fast-check';
import { unifiedDiff } from '../../src/system/files/unified-diff.ts';
import { needs } from '../support/needs.ts';

const DIFFLIB =
  'import difflib, json, sys; json.dump([list(difflib.unified_diff(*p)) for p in json.load(sys.stdin)], sys.stdout)';

test("diffs are those of Python's difflib, for long texts with common lines too", needs('python3'), () => {
  const line = fc.oneof(fc.nat(3), fc.nat(150)).map((n) => `${n}\n`);
  const text = fc.array(fc.tuple(line, fc.nat(19)), { maxLength: 400, size: 'max' });
  const pairs = fc
    .sample(text, { seed: 1, numRuns: 150 })
    .map((rows) => [0, 1].map((side) => rows.filter(([, lot]) => lot !== side).map(([one]) => one)));
  const expected = JSON.parse(execaSync('python3', ['-c', DIFFLIB], { input: JSON.stringify(pairs) }).stdout);
  assert.deepEqual(
    pairs.map(([before, after]) => unifiedDiff(before, after)),
    expected,
  );
});
