import assert from 'node:assert/strict';
import { test } from 'node:test';
import { policyWarnings } from '../../src/dom0/policy/advice.ts';
import { accessChanges } from '../../src/dom0/policy/changes.ts';
import { decide } from '../../src/dom0/policy/decide.ts';
import { domainsOf, policyOf } from '../support/policy.ts';

const QUBES = {
  work: { tags: ['client'], properties: { default_dispvm: 'dvm' } },
  chat: {},
  vault: {},
  dvm: { properties: { template_for_dispvms: true } },
};
const domains = domainsOf(QUBES);
const place = ({ file, line }) => `${file.replace('/etc/qubes/policy.d/', '')}:${line}`;

test('files are read in the order of their names, with all that they include', async () => {
  const policy = await policyOf({
    '4.policy': 'hidden by the one in /run',
    '/run/qubes/policy.d/4.policy': 's * work vault deny',
    '30-a.policy': '!include include/a\r\n!include-service s +x include/old\r!include-dir more\n!compat-4.0',
    '.swap.policy': 'passed over',
    'include/a': '# comment\n\u00a0s\t* work vault ask ',
    'include/old': '$anyvm $tag:client allow,user=root\n$include:include/older',
    'include/older': 'work vault ask',
    'more/1.policy': 's * chat vault deny',
    'more/README': 'passed over',
    '/etc/qubes-rpc/policy/s': '$anyvm $anyvm ask',
    '/etc/qubes-rpc/policy/s+y': 'work vault allow',
    '/etc/qubes-rpc/policy/s.rpmnew': 'passed over',
  });
  assert.deepEqual(policy.faults, []);
  assert.deepEqual(
    policy.rules.map((rule) => `${place(rule)} ${rule.argument} ${rule.target} ${rule.action}`),
    [
      'include/a:2 * vault ask',
      'include/old:1 +x @tag:client allow',
      'include/older:1 +x vault ask',
      'more/1.policy:1 * vault deny',
      '/etc/qubes-rpc/policy/s+y:1 +y vault allow',
      '/etc/qubes-rpc/policy/s+y:undefined +y @anyvm deny',
      '/etc/qubes-rpc/policy/s+y:undefined +y @adminvm deny',
      '/etc/qubes-rpc/policy/s:1 * @anyvm ask',
      '/run/qubes/policy.d/4.policy:1 * vault deny',
    ],
  );
});

test('each fault is found with its cause, and one denies every call', async () => {
  for (const [text, cause] of [
    ['!include 1.policy', /includes itself/],
    ['!include-dir none', /no such directory/],
    ['!include-service s 1.policy', /must be '!include-service SERVICE ARGUMENT FILE'/],
    ['!end-preamble', /no directive/],
    ['\ufeff# comment', /byte order mark/],
    [Buffer.from('# caf\xe9', 'latin1'), /not in UTF-8/],
    ['s * work vault allow user=a user=b', /given twice/],
    ['s * @tag: vault allow', /cannot be a source/],
  ]) {
    const policy = await policyOf({ '0.policy': 's * work vault allow', '1.policy': text });
    assert.deepEqual(policy.faults.map(place), ['1.policy:1']);
    assert.match(policy.faults[0].message, cause);
    assert.equal(decide(policy, domains, { service: 's', source: 'work', target: 'vault' }).action, 'deny');
  }
});

test('the user is offered what no earlier rule denies', async () => {
  const policy = await policyOf({ '1.policy': 's * work chat deny\ns * work @anyvm ask default_target=@dispvm' });
  const { choices, defaultTarget } = decide(policy, domains, { service: 's', source: 'work', target: 'unknown' });
  assert.deepEqual([choices, defaultTarget], [['@dispvm:dvm', 'dvm', 'vault'], '@dispvm:dvm']);
});

test('a rule that cannot do what it says is warned of', async () => {
  const rules = [
    ['s * wrok vault allow', /no qube 'wrok'/],
    ['s * @tag:clinet vault allow', /no qube has the tag/],
    ['s * @tag:later vault allow'],
    ['s * @type:Appvm vault allow', /not a class/],
    ['s * work @default allow target=valut', /target=: there is no qube/],
    ['s * @anyvm @anyvm deny'],
    ['s +x chat vault allow', /1.policy:6 takes all its calls/],
    ['s * chat dom0 allow'],
  ];
  const policy = await policyOf({
    '1.policy': rules.map(([rule]) => rule).join('\n'),
    '90-default.policy': 's * gone gone ask',
  });
  const warnings = policyWarnings(policy, domains);
  assert.deepEqual(
    warnings.map(({ line }) => line),
    rules.flatMap(([, cause], index) => (cause ? index + 1 : [])),
  );
  for (const { line, message } of warnings) assert.match(message, rules[line - 1][1]);
});

test('a rule, a tag and a new qube each show as the calls that they change', async () => {
  const files = {
    '1.policy': 's * @tag:client vault allow\ns +x @anyvm vault deny',
    '90-default.policy': 'c * @anyvm vault ask',
  };
  const before = { policy: await policyOf(files), domains };
  function changes(after) {
    const { calls, stockCalls } = accessChanges(before, { ...before, ...after });
    return [
      ...calls.map((call) => `${call.source} ${call.service} ${call.target} ${call.old.action} ${call.new.action}`),
      stockCalls,
    ];
  }
  assert.deepEqual(changes({}), [0]);
  const edited = await policyOf({ ...files, '0.policy': 's +x work vault ask\nc * chat * deny' });
  assert.deepEqual(changes({ policy: edited }), ['chat c vault ask deny', 'work s+x vault allow ask', 0]);
  const moved = domainsOf({ ...QUBES, work: {}, mail: { tags: ['client'] } });
  assert.deepEqual(changes({ domains: moved }), ['mail s vault deny allow', 'work s vault allow deny', 1]);
});
