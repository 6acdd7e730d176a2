import assert from 'node:assert/strict';
import { test } from 'node:test';
import { tree } from '../support/qctl.ts';

const ids = ({ value }) => Object.values(value).map((result) => result.__id__);

test('state.top applies a top file that is not enabled, from its own environment', async () => {
  const { json } = tree({
    'srv/user_salt/mail.top': 'user: {work: [mail]}',
    'srv/user_salt/mail.sls': 'mail: test.nop',
  });
  assert.deepEqual(ids(await json('state.top', 'salt://mail.top?saltenv=user')), ['mail']);
});

test('state.high and state.low take states as data, and fail when they do', async () => {
  const { json } = tree();
  const [high, low] = await Promise.all([
    json('state.high', '{a: {test: [succeed_with_changes]}}', 'test=True'),
    json('state.low', '{state: test, fun: fail_without_changes, name: a}'),
  ]);
  assert.deepEqual([Object.values(high.value)[0].result, high.failed], [null, false]);
  assert.deepEqual([low.value.result, low.failed], [false, true]);
});
