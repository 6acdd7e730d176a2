import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { execa } from 'execa';
import { eventually, isAlive } from '../support/agent.ts';
import { inRunOrder, QCTL, tree } from '../support/qctl.ts';
import { examplesOf, inBase } from './examples.ts';

const byId = ({ value }) => Object.fromEntries(inRunOrder(value).map((result) => [result.__id__, result]));
const DONE = "{'name': name, 'result': True, 'changes': {}, 'comment': comment}";

test("the manual's Python keeps a dry run, settles, and is known to doc and lint", async () => {
  const { root, run, json } = tree({
    ...examplesOf('python.md'),
    ...inBase({
      's.sls': "@ROOT@/out/host: {stamp.written: [{prefix: 'on '}]}",
      'typo.sls': "a: {stamp.written: [{prefx: 1}]}\nb: stamp.writen\n{% do salt['system_info.kernel']() %}",
    }),
  });
  const outcome = async (...args) => {
    const [{ result, changes }] = inRunOrder((await json('state.apply', 's', ...args)).value);
    return [result, Object.keys(changes).length > 0, fs.readdirSync(`${root}/out`)];
  };
  const [doc, lint] = await Promise.all([run('doc', 'stamp.written'), run('lint', 'typo')]);
  assert.match(doc.stdout, /Keep a file that names the kernel[^]*prefix/);
  assert.match(lint.all, /has no argument 'prefx'[^]*'stamp\.writen' is not available/);
  assert.deepEqual(await outcome('test=True'), [null, true, []]);
  assert.deepEqual(await outcome(), [true, true, ['host']]);
  assert.deepEqual(await outcome(), [true, false, ['host']]);
  assert.equal(fs.readFileSync(`${root}/out/host`, 'utf8'), 'on Linux\n');
});

test('a fault in Python fails its own state, at the line that the tree has', async () => {
  const { json } = tree(
    inBase({
      '_modules/lacks.py': 'import os\nimport salt.utils.cloud\ndef f(): pass',
      '_modules/deep.py': "def fails():\r\n    return 1 / 0\r\ndef again(): return __salt__['typed.back']()",
      '_modules/typed.ts': `export const back = defineFunction({ summary: 'B', args: {},
        run: (_, { call }) => call('deep.again') });
        export const both = defineFunction({ summary: 'B', args: {},
        run: (_, { call }) => Promise.all([call('echo.it', ['a']), call('echo.it', ['b'])]) });`,
      '_modules/echo.py': "\ufeffdef it(text): return __salt__['cmd.run']('echo ' + text)",
      '_modules/topd.py': "raise SystemExit('never loaded')\ndef enabled(): pass",
      '_states/syntax.py': 'def f(name):\n    return (1,\n',
      '_states/away.py': "def __virtual__(): return False, 'needs a hat'\ndef f(name): pass",
      '_states/odd.py': `import logging, os, subprocess, sys
def done(name, comment=''): return ${DONE}
def noisy(name):
    print('{"type": "returned"}'); os.write(1, b'\\xff\\n'); subprocess.run(['sh', '-c', 'cat; echo child >&2'])
    logging.getLogger(__name__).error('logged %s', 1)
    return done(name, ' '.join(__salt__['typed.both']()))
def raises(name): return __salt__['deep.fails']()
def imports(name): return __salt__['lacks.f']()
def exits(name): sys.exit(3)
def dies(name): os._exit(0)
def endless(name): return __salt__['deep.again']()
def circle(name):
    changes = {}; changes['self'] = changes
    return dict(done(name), changes=changes)
def undecided(name): return dict(done(name), result=None)`,
      's.sls': `${['raises', 'imports', 'exits', 'dies', 'endless', 'circle', 'noisy'].map((fn) => `${fn}: odd.${fn}`).join('\n')}
syntax: syntax.f
undecided: odd.undecided
away: away.f
lacks: {module.run: [{lacks.f: []}]}`,
    }),
  );
  const ended = await json('state.apply', 's');
  const { noisy, undecided, ...others } = byId(ended);
  const expected = {
    raises: /deep\.py:2: ZeroDivisionError[^]*return 1 \/ 0[^]*odd\.py:7/,
    imports: /odd\.py:8: .*'lacks\.f' is not available.*lacks\.py did not load.*salt\.utils\.cloud/,
    exits: /odd\.py:9: SystemExit: 3/,
    dies: /odd\.py: Python's process has ended/,
    endless: /deeper than the limit of 32/,
    circle: /a value holds itself/,
    syntax: /syntax\.py:2: .*did not load: SyntaxError/,
    away: /away\.py: .*needs a hat/,
    lacks: /lacks\.py:2: .*No module named 'salt\.utils\.cloud'/,
  };
  for (const [id, { result, comment }] of Object.entries(others)) {
    assert.equal(result, false, id);
    assert.match(comment, expected[id]);
  }
  assert.equal(undecided.result, null);
  assert.deepEqual([noisy.result, noisy.comment], [true, 'a b']);
  assert.match(ended.stderr, /logged 1[^]*"returned"/);
  assert.match(ended.stderr, /child/);
});

test('what Python makes from a secret is masked, and what it makes beside one is not', async () => {
  const { run } = tree({
    'srv/pillar/top.sls': "base: {'*': [p]}",
    'srv/pillar/p.sls': 'mail: {user: alice, password: correct-horse}',
    ...inBase({
      '_modules/keeper.py': `def keep(): __context__['kept'] = __salt__['pillar.get']('mail:password')
def later(): return __context__['kept'].upper()`,
      '_states/leak.py': `import base64, json, logging
def done(name, comment): return ${DONE}
def beside(name): return done(name, __pillar__['mail']['user'][::-1])
def read(name):
    secret = __pillar__['mail']['password']
    print(secret[::-1]); logging.error(secret.encode().hex())
    raise ValueError(secret.replace('r', 'w').replace('-', ''))
def dumped(name): return done(name, base64.b64encode(json.dumps(dict(__pillar__['mail'])).encode()).decode())
def keep(name): return done(name, str(__salt__['keeper.keep']()))
def later(name): return done(name, __salt__['keeper.later']())`,
      's.sls': ['beside', 'read', 'dumped', 'keep', 'later'].map((fn) => `${fn}: leak.${fn}`).join('\n'),
    }),
  });
  const { all } = await run('state.apply', 's');
  assert.match(all, /ecila/);
  assert.match(all, /ValueError: \*{8}/);
  assert.doesNotMatch(all, /esroh|636f7272|cowwect|eyJ1c2Vy|HORSE/);
});

test('Python that hangs ends with --timeout, with Ctrl-C, and with qctl', async () => {
  const hang = `#!py
import os, time
def run():
    with open('@ROOT@/out/' + __opts__['id'], 'w') as file: file.write(str(os.getpid()))
    time.sleep(600)`;
  const { root, run } = tree(inBase({ 's.sls': hang }));
  const pidOf = (id) => Number(fs.existsSync(`${root}/out/${id}`) && fs.readFileSync(`${root}/out/${id}`, 'utf8'));
  async function ended(signal) {
    const args = [QCTL, '--dom0-only', `--config-dir=${root}/etc/salt`, `--id=${signal}`, 'state.apply', 's'];
    const child = execa(process.execPath, args, { reject: false });
    await eventually(() => pidOf(signal));
    child.kill(signal);
    const { exitCode } = await child;
    await eventually(() => !isAlive(pidOf(signal)));
    return exitCode;
  }
  const [timed, ...signalled] = await Promise.all([
    run('--timeout=1', 'state.apply', 's'),
    ended('SIGINT'),
    ended('SIGKILL'),
  ]);
  assert.match(timed.all, /s\.sls: timed out after 1 s/);
  assert.deepEqual(signalled, [130, undefined]);
});
