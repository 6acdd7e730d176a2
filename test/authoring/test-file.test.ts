import assert from 'node:assert/strict';
import { test } from 'node:test';
import { planTrials } from '../../src/authoring/test/plan.ts';
import { literalNames } from '../../src/authoring/test/stand-ins.ts';
import { describeError } from '../../src/base/diagnostics/format.ts';
import { toPlain } from '../../src/base/python/data.ts';
import { defaultSettings } from '../../src/base/settings/defaults.ts';
import { Settings } from '../../src/base/settings/settings.ts';
import { findSite } from '../../src/cli/site.ts';
import { temporaryFolder, writeFiles } from '../support/qctl.ts';

const MAIL = { 'mail/init.top': '', 'mail/init.sls': '', 'mail/menus.sls': '', 'mail/fleet.yaml': '' };

function plan(files, names = [], warn = assert.fail) {
  const root = temporaryFolder();
  writeFiles(root, files);
  return planTrials(names, findSite({}), new Settings(defaultSettings()).with({ file_roots: { base: [root] } }), warn);
}

const refuses = (planning, pattern) =>
  assert.rejects(planning, (error) => assert.match(describeError(error), pattern) ?? true);

test('with no name, every formula with a top file or a test file is tested, but not its parts', async () => {
  const trials = await plan({
    ...MAIL,
    'mail/create.top': '',
    'mail/files/test.yaml': 'for: another program',
    'flat.top': '',
    'plain.sls': '',
    'tested.sls': '',
    'tested.test.yaml': '',
    'topd/init.top': '',
    '_tops/base/mail.top': '',
    '.github/workflows/test.yaml': 'on: push',
    'box/.sandbox/format.json': '',
    'box/srv/salt/mail/init.top': '',
  });
  assert.deepEqual(
    trials.map(({ formula }) => formula.name),
    ['flat', 'mail', 'tested'],
  );
});

test('no formula, an unknown one, and a misnamed or doubled test file are reported', async () => {
  await refuses(plan({ 'plain.sls': '' }), /no formula has a top file or a test file[^]*--file-root/);
  await refuses(plan(MAIL, ['mial']), /no formula 'mial'\nDid you mean 'mail'/);
  await refuses(plan({ ...MAIL, 'mail/test.yaml': '', 'mail.test.yaml': '' }), /mail already has the test file/);
  await refuses(plan({ 'gone.test.yaml': '' }), /gone has neither a top file nor an SLS/);
  const warnings = [];
  await plan({ ...MAIL, 'mail/test.yml': '' }, [], ({ hint }) => warnings.push(hint));
  assert.deepEqual(warnings, ['Change test.yml to test.yaml.']);
});

test('a variant adds to the pillar and has its own expectations, with CRLF and a BOM too', async () => {
  const text = `then: mail.menus
pillar: {mail: {port: 25, server: a}}
expect:
  work:
    - file: /x
      mode: 0640
variants:
  other:
    pillar: {mail: {server: b}}
    expect:
      work: [{feature: service.cups, is: true}]`;
  const [plain, other] = await plan({ ...MAIL, 'mail/test.yaml': `\ufeff${text.replaceAll('\n', '\r\n')}` });
  assert.deepEqual(toPlain(plain.pillar), { mail: { port: 25, server: 'a' } });
  assert.deepEqual(toPlain(other.pillar), { mail: { port: 25, server: 'b' } });
  assert.deepEqual([other.variant, other.lastPass], ['other', ['mail.menus']]);
  assert.deepEqual([plain.expectations[0].mode, plain.expectations[0].location.line], [0o640, 5]);
  assert.deepEqual(
    other.expectations.map(({ subject, is }) => [subject, is]),
    [['service.cups', '1']],
  );
});

const expecting = (lines) => `expect:\n  work:\n    - ${lines.replaceAll('\n', '\n      ')}\n`;

for (const [text, message] of [
  ['expects: {}', /test\.yaml:1:1: a test file has no key 'expects'\nDid you mean 'expect'/],
  ['- a', /test\.yaml:1: a test file must hold 'key: value' lines/],
  ['expect: [', /test\.yaml:\d/],
  ['expect:\n  - file: /x', /:1:1: 'expect' must hold the names of qubes/],
  ["expect:\n  'w*': []", /:2:3: 'w\*' cannot be the name of a qube/],
  ['expect:\n  work:\n    file: /x', /:2:3: 'work' must be a list/],
  [expecting('fiel: /x'), /:3:\d+: this expectation does not say what it is about\nDid you mean 'file'/],
  [expecting('file: /x\ncontain: a'), /:4:7: .* no key 'contain'\nDid you mean 'contains'/],
  [expecting('file: /x\ntag: a'), /:4:7: one expectation cannot be about a file and a tag/],
  [expecting('file: x'), /:3:7: 'file' must be an absolute path/],
  [expecting('file: /x\ncontains:'), /:4:7: 'contains' is empty/],
  [expecting('file: /x\ncontains: 007'), /:4:7: 'contains' must be text\n.*quotes/],
  [expecting('file: /x\nmode: rw'), /:4:7: 'mode' must be octal/],
  [expecting('file: /x\nabsent: true\nmode: 600'), /:5:7: 'mode' cannot be checked of a file that is absent/],
  [expecting('command: x\nstatus: 256'), /:4:7: 'status' must be from 0 to 255/],
  [expecting('property: label'), /:3:7: this property has no value/],
  [expecting('call: a.B\nis: allowed'), /:3:7: this call has no target/],
  [expecting('call: a.B\nto: vault\nis: ok'), /:5:7: a call cannot be 'ok'/],
  [expecting("call: a.B\nto: '@anyvm'\nis: denied"), /:3:7: '@anyvm' cannot be the target of a call/],
  ['variants:\n  a:\n    pilar: {}', /:3:5: a variant has no key 'pilar'\nDid you mean 'pillar'/],
  ['variants:\n  a:', /:2:3: the variant 'a' has no 'pillar'/],
  ['fleet: flet.yaml', /:1:1: there is no fleet file mail\/flet.yaml\nDid you mean 'fleet.yaml'/],
  ['then: mail.menu', /:1:1: .*'mail.menu'\nDid you mean 'mail.menus'/],
  ['requires: [nothing]', /:1:12: there is no formula 'nothing'/],
  ['targets: work', /:1:1: the top file of mail already names its targets/],
]) {
  test(`a test file is refused: ${JSON.stringify(text)}`, () =>
    refuses(plan({ ...MAIL, 'mail/test.yaml': text }), message));
}

test('the qubes that a top names literally are told from patterns and exclusions', () => {
  const names = (target, matcher) => literalNames([{ target, matcher, subfilters: [] }]).map(({ name }) => name);
  assert.deepEqual(names('a or L@b,c or d* or G@os:Debian and not e and not ( f or g )'), ['a', 'b', 'c']);
  assert.deepEqual(names('not ( a or ( b and not c ) ) and ( d or e )'), ['d', 'e']);
  assert.deepEqual(names('a,b', 'list'), ['a', 'b']);
  assert.deepEqual(names('vm', 'nodegroup'), []);
});
