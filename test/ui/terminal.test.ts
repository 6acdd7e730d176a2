import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Board } from '../../src/ui/board.ts';
import { HELD, logOf, offline, release, strays } from '../support/fleet.ts';
import { needs } from '../support/needs.ts';
import { temporaryFolder, tree, writeFiles } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';
import { inTerminal } from '../support/terminal.ts';

const NEEDS = needs('namespaces', 'tmux');
const idle = Array.from({ length: 48 }, (_, n) => `idle-${String(n).padStart(2, '0')}`);

const box = await sandbox(undefined, {
  fleet: { qubes: { mail: offline(), work: offline(), ...Object.fromEntries(idle.map((name) => [name, {}])) } },
  files: {
    'srv/user_pillar/top.sls': "user: {'*': [db]}",
    'srv/user_pillar/db.sls': 'db_password: hunter2',
    'srv/user_salt/top.sls': 'user: {mail: [broken], work: [install]}',
    'srv/user_salt/broken.sls': `
/etc/issue: {file.managed: [contents: 'login {{ pillar.db_password }}']}
refused: {cmd.run: [name: 'echo no such server >&2; exit 3']}`,
    'srv/user_salt/install.sls': String.raw`
first: test.succeed_with_changes
install:
  cmd.run:
    - name: echo Unpacking; printf 'Setting up \033[2J{{ pillar.db_password }}\nhunt'; ${HELD}
last: test.succeed_with_changes`,
  },
});
const open = (t, args, variables) => inTerminal(t, ['--sandbox', box.dir, '--skip-dom0', ...args], variables);
const LATEST_LINE = /Setting up _\[2J\*{8}\n/;

/** `idle-00` is in the middle of its second state, and `work` waits for its turn. */
async function midRun(t, variables) {
  const args = ['--max-concurrency=1', '--targets=work,idle-00', 'state.apply', 'install', 'saltenv=user'];
  const terminal = await open(t, args, variables);
  await terminal.shows(LATEST_LINE);
  return terminal;
}

async function assertCleanEnd(terminal, status) {
  assert.deepEqual([await terminal.status(), await strays(box)], [status, []]);
}

const INTERRUPTS = {
  'Ctrl-C': (terminal) => terminal.type('C-c'),
  SIGTERM: (terminal) => terminal.signal('SIGTERM'),
};

for (const [name, interrupt] of Object.entries(INTERRUPTS)) {
  test(`${name} lets the running state end, starts nothing new, and says what was applied`, NEEDS, async (t) => {
    const terminal = await midRun(t);
    await interrupt(terminal);
    await terminal.shows(/Stopping once the running states end/);
    await release(box, 'idle-00');
    await assertCleanEnd(terminal, 130);
    const text = await terminal.scrollback();
    assert.match(
      text,
      /idle-00: ERROR \(interrupted; 1 of 3 states not run\)\n {2}Applied: first, install\n {2}Not applied: last/,
    );
    assert.match(text, /work: SKIP \(interrupted; nothing was applied\)/);
    assert.ok(!box.started().includes('work'));
    assert.equal(await terminal.modes(), 'alternate=0 cursor=1');
  });
}

test('Ctrl-C twice, however quickly, stops now and still cleans up', NEEDS, async (t) => {
  const terminal = await midRun(t);
  await terminal.type('C-c', 'C-c');
  await assertCleanEnd(terminal, 130);
  const account = /first \(test.succeed_with_changes\): changed\n.*partly applied: install \(cmd.run\)\n.*Not applied/;
  assert.match(await terminal.scrollback(), account);
});

test('a closed terminal lets the running state end, and cleans up', NEEDS, async (t) => {
  const terminal = await midRun(t);
  await terminal.close();
  await release(box, 'idle-00');
  await assertCleanEnd(terminal, 130);
  assert.match(logOf(box, 'idle-00'), /ERROR \(interrupted; 1 of 3 states not run\)\n.* exit code: 2\n$/);
});

test('NO_COLOR leaves the view and the summary without colours', NEEDS, async (t) => {
  const terminal = await midRun(t, ['NO_COLOR=1']);
  const view = await terminal.coloured();
  await terminal.type('C-c', 'C-c');
  await assertCleanEnd(terminal, 130);
  assert.ok(!(view + (await terminal.scrollback('-e'))).includes('\x1b'));
});

test('a run on 50 qubes', NEEDS, async (t) => {
  const terminal = await open(t, ['--targets=idle-*,mail,work', 'state.apply']);
  const { shows, type, resize } = terminal;
  const holdsAll = (screen) => [...idle, 'mail', 'work'].every((name) => screen.includes(` ${name}`));

  await t.test('shows them all in 80x24, in colour, with the latest whole line of a command', async () => {
    await shows(/1 failed/);
    const screen = await shows(LATEST_LINE);
    assert.ok(holdsAll(screen), screen);
    assert.match(screen, /^qctl state.apply .* 1 running, 48 skipped, 1 failed\n[^]*Ctrl-C stop.*\n?$/);
    assert.ok((await terminal.coloured()).includes('\x1b['));
  });

  await t.test('is drawn anew at each size', async () => {
    for (const [columns, rows] of [
      [120, 60],
      [40, 12],
      [80, 24],
    ]) {
      await resize(columns, rows);
      const screen = await shows(new RegExp(`^qctl state.apply.*\\n(.*\\n){${rows - 3}}↑↓ select`));
      assert.equal(screen.split('qctl state.apply').length, 2, screen);
      assert.equal(holdsAll(screen), columns >= 80, screen);
    }
  });

  await t.test("opens a qube's states and diffs on Enter", async () => {
    await type('Enter');
    const screen = await shows(/Esc back/);
    assert.match(screen, /changed \/etc\/issue \(file.managed\)[^]*no diff is shown[^]*failed +refused/);
    await type('Escape');
    await shows(/↑↓ select/);
    await type('Right', 'Down', 'Up');
    await type('Enter');
    await shows(
      />. . work .*\n[^]*changed first \(test.succeed_with_changes\)[^]*running install\n +Unpacking\n +Setting up/,
    );
  });

  await t.test('leaves a plain summary below what was there', async () => {
    await release(box, 'work');
    await assertCleanEnd(terminal, 2);
    const text = await terminal.scrollback();
    assert.match(text, /^earlier output\n/);
    assert.match(
      text,
      /mail: ERROR \(.*\n {2}refused \(cmd.run\): .*status 3\)\n +no such server\n {2}Log: \/var\/log\/qubes\/mgmt-mail.log/,
    );
    assert.match(text, /Slowest states:\n +[\d.]+s +work: install \(cmd.run\)/);
    assert.match(text, /starting [\d.]+s, rendering [\d.]+s, applying [\d.]+s, halting [\d.]+s/);
    assert.match(text, /^48 qubes: SKIP \(no top file matches it\)\nwork: OK/m);
    assert.match(text, /1 OK, 48 skipped, 1 failed in /);
    assert.doesNotMatch(text, /hunter2|↑↓/);
  });
});

test('a slow run in dom0 alone gets the view, and ends with its usual output', needs('tmux'), async (t) => {
  const { root } = tree({
    'srv/salt/slow.sls': "slow: {cmd.run: [name: 'echo begun; until test -e @ROOT@/go; do sleep 0.1; done']}",
  });
  const terminal = await inTerminal(t, ['--dom0-only', `--config-dir=${root}/etc/salt`, 'state.apply', 'slow']);
  await terminal.shows(/dom0 +applying[^]*begun/);
  writeFiles(root, { go: '' });
  assert.equal(await terminal.status(), 0);
  assert.doesNotMatch(await terminal.shows(/Succeeded: 1/, '-J', '-S', '-'), /↑↓/);
});

test('the time left follows from the last durations and the number of places', () => {
  const board = new Board(2);
  assert.equal(board.msLeft(), undefined);
  const queue = (target, lastMs) => board.take({ target, type: 'queued', label: 'red', klass: 'AppVM', lastMs });
  [['a', 10_000], ['b', 20_000], ['c', 30_000], ['new']].forEach((args) => queue(...args));
  assert.equal(board.msLeft(), 40_000);
  for (const target of ['a', 'b', 'new']) board.take({ target, type: 'done', outcome: { verdict: 'ok' } });
  assert.equal(board.msLeft(), 30_000);
  queue('d', 5000);
  board.take({ target: 'd', type: 'phase', phase: 'starting' });
  const { startedAt } = board.rows.at(-1);
  assert.deepEqual([board.msLeft(startedAt + 9000), board.msLeft(startedAt + 11_000)], [30_000, undefined]);
});

const GOES_ON = /the live view failed, and the run goes on[^]*work: OK/;
const FAULTS = {
  // As in a Node without ICU break data.
  'a segmenter that crashes': [
    "Intl.Segmenter.prototype.segment = () => process.kill(process.pid, 'SIGSEGV')",
    /^(?![^]*live view failed)[^]*work: OK/,
  ],
  'a view that does not load': ['delete globalThis.WebAssembly', GOES_ON],
  'a view that cannot draw': [
    "Object.defineProperty(process.stdout, 'rows', { get() { if (/\\bApp\\b/.test(Error().stack)) throw Error('no') } })",
    GOES_ON,
  ],
};

for (const [name, [fault, expected]] of Object.entries(FAULTS)) {
  test(`a run outlives ${name}`, NEEDS, async (t) => {
    const folder = temporaryFolder();
    writeFiles(folder, { 'fault.cjs': fault });
    const args = ['--isolation=jail', '--targets=work', 'test.ping'];
    const terminal = await open(t, args, [`NODE_OPTIONS=--require=${folder}/fault.cjs`]);
    await assertCleanEnd(terminal, 0);
    await terminal.shows(expected, '-J', '-S', '-');
    assert.equal(await terminal.modes(), 'alternate=0 cursor=1');
  });
}
