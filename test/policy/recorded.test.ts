import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { decide } from '../../src/dom0/policy/decide.ts';
import { domainsOf, policyOf } from '../support/policy.ts';

const recorded = JSON.parse(fs.readFileSync(`${import.meta.dirname}/../recordings/policy.recorded.json`, 'utf8'));

test("a file is valid if Qubes' parser takes it", async () => {
  for (const { text, valid } of recorded.files) {
    const { faults } = await policyOf({ '30-test.policy': text });
    assert.deepEqual(
      faults.map(({ line }) => line),
      valid ? [] : [1],
      text,
    );
  }
});

test("each call is decided as Qubes' parser decided it", async () => {
  const domains = domainsOf(recorded.fleet);
  for (const { text, calls } of recorded.policies) {
    const policy = await policyOf({ '30-test.policy': text });
    for (const { service, source, to, want } of calls) {
      const { action, target, rule } = decide(policy, domains, { service, source, target: to });
      const got = JSON.parse(JSON.stringify({ action, target, line: action === 'deny' ? undefined : rule.line }));
      assert.deepEqual(got, want, `${service} ${source} ${to}\n${text}`);
    }
  }
});
