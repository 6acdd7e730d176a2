import assert from 'node:assert/strict';
import { test } from 'node:test';
import { toPlain } from '../../src/base/python/data.ts';
import { parseCall } from '../../src/cli/call-arguments.ts';
import { parseCommandLine } from '../../src/cli/command-line.ts';
import { selectionFor } from '../../src/cli/selection.ts';
import { QCTL, qctl, tree } from '../support/qctl.ts';

const parse = (text) => parseCommandLine(text.split(' '));

test("qubesctl's shortest prefixes keep their meaning", () => {
  const line = parse('--ta=a --al --te --st --ap --skip-d --sh --f --m 2 --skip-t --sy test.ping');
  assert.equal(
    line.flags.map(({ name }) => name).join(' '),
    'targets all templates standalones app skip-dom0 show-output force-color max-concurrency skip-top-check sync-extmods',
  );
  assert.equal(parse('--state-o=terse test.ping').value('state-output'), 'terse');
  for (const prefix of ['--r', '--re']) assert.ok(parse(prefix).has('retcode-passthrough'));
  assert.throws(() => parse('--skip test.ping'), /ambiguous/);
  assert.throws(() => parse('--skip0-dom0 test.ping'), { hint: 'Did you mean --skip-dom0?' });
});

test('flags stand anywhere, and a lone -- changes nothing', () => {
  for (const text of [
    '--targets=a,b, -l quiet state.apply x,y',
    'state.apply --targets a,b x,y -lquiet',
    '--target a --target b -- -l quiet state.apply x,y',
  ]) {
    const line = parse(text);
    assert.deepEqual(
      [line.list('targets'), line.value('log-level'), line.words],
      [['a', 'b'], 'quiet', ['state.apply', 'x,y']],
    );
  }
  assert.deepEqual(parse('test.arg -1 -- --all').tail, ['--all']);
});

test('--targets overrides the class flags, and clashes with --all', () => {
  assert.deepEqual(selectionFor(parse('--templates --targets=a f.n')), { targets: ['a'], exclude: [] });
  assert.throws(() => selectionFor(parse('--all --targets=a f.n')), /cannot be used together/);
  assert.throws(() => selectionFor(parse('--targets=, f.n')), /names no qube/);
});

test('arguments are YAML only where that loses nothing', () => {
  const { args, keywords } = parseCall('f.n', [
    '1_000',
    'a: b',
    '- x',
    'echo #1',
    '[1, a]',
    '{',
    'A=1\nrun',
    'pillar={"a":\n 1}',
    'test=True',
  ]);
  assert.deepEqual(toPlain([...args]), ['1_000', 'a: b', '- x', 'echo #1', [1, 'a'], '{', 'A=1\nrun']);
  assert.deepEqual(toPlain(keywords), { pillar: { a: 1 }, test: true });
});

test('a bad command line exits 2 with what to do, and no stack trace', async () => {
  for (const [args, message] of [
    [[], /no function given/],
    [['--dom0-only', '--out=xml', 'test.ping'], /Use one of: highstate/],
    [['--dom0-only', '--all', 'test.ping'], /cannot be used together/],
    [['--max-concurrency=0', 'test.ping'], /whole number from 1/],
    [['--dom0-only', '-c', '/no/such/folder', 'test.ping'], /there is no folder/],
    [['sandbx'], /Did you mean 'sandbox'/],
    [['sandbox', 'create'], /takes one folder/],
    [['-l', 'quiet', 'sandbox', 'destroy', 'box'], /no flag can stand before sandbox/],
    [['lint', `--file-root=${QCTL}/below`], /there is no folder/],
  ]) {
    const { exitCode, stderr, stdout } = await qctl(args);
    assert.deepEqual([exitCode, stdout], [2, '']);
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /^\s+at /m);
  }
});

test('--force-color adds its own colours and passes on no others', async () => {
  const { run } = tree();
  const { stdout } = await run('--force-color', 'cmd.run', String.raw`printf '\033]0;x\007\033[31mred'`);
  assert.ok(stdout.includes('\x1b[0;32m_]0;x__[31mred\x1b[0m'), stdout);
});

test('profile, quiet and the log level', async () => {
  const { run } = tree({
    'srv/salt/s.sls': 'one:\n  file.directory:\n    - name: @ROOT@/out\n    - createdirs: True\n',
  });
  const profile = await run('--out=profile', 'state.apply', 's');
  assert.match(profile.stdout, /\| file\.directory \| +\d+\.\d{4} \|/);
  assert.match(profile.stderr, /^warning: .*s\.sls:4:7: .*createdirs/);
  const quiet = await run('--out=quiet', '-l', 'quiet', 'state.apply', 's');
  assert.deepEqual([quiet.exitCode, quiet.all], [0, '']);
});
