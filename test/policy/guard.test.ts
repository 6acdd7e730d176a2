import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { lint } from '../../src/authoring/lint/lint.ts';
import { Preview } from '../../src/authoring/preview/preview.ts';
import { describeError } from '../../src/base/diagnostics/format.ts';
import { toPlain } from '../../src/base/python/data.ts';
import { PyDict } from '../../src/base/python/dict.ts';
import { findSite } from '../../src/cli/site.ts';
import { localHost } from '../../src/dom0/host/local-host.ts';
import { openDom0 } from '../../src/dom0/open.ts';
import { PolicyGuard } from '../../src/dom0/policy/guard.ts';
import { loadSettings } from '../../src/dom0/settings/load.ts';
import { applyChunks } from '../../src/engine/apply/state-runner.ts';
import { callFunction } from '../../src/engine/context/call.ts';
import { Memo } from '../../src/engine/context/memo.ts';
import { confineToFolder } from '../../src/sandbox/folder/host.ts';
import { temporaryFolder, writeFiles } from '../support/qctl.ts';
import { chunksOf } from '../support/run-states.ts';

const D = '/etc/qubes/policy.d';
const [GOOD, BAD] = ['a.B * work vault allow', 'a.B * work vault alow'];
const MACHINE = {
  [`${D}/30-a.policy`]: `# first\n${GOOD}\n!include include/more\n`,
  [`${D}/include/more`]: `${GOOD}\n`,
  [`${D}/notes.txt`]: `${BAD}\n`,
  '/srv/salt/bad/10-fine.policy': `${GOOD}\n`,
  '/srv/salt/bad/20-typo.policy': `\n${BAD}\n`,
  '/srv/salt/pair/10-pair.policy': '!include include/pair\n',
  '/srv/salt/pair/include/pair': `${GOOD}\n`,
};

/** A dom0 in a plain folder, in this process. */
async function dom0With(t, files) {
  const root = temporaryFolder();
  writeFiles(root, { '/etc/salt/minion': 'id: dom0\n', ...files });
  const site = findSite({ QCTL_FOLDER_ROOT: root, QCTL_QUBESD_SOCKET: `${root}/none` });
  const dom0 = await openDom0(
    site,
    loadSettings(site, undefined, () => {}),
    () => {},
    new AbortController().signal,
  );
  t.after(() => dom0.context.host.close());
  const snapshot = () =>
    fs
      .readdirSync(`${root}/etc`, { recursive: true })
      .sort()
      .map((name) => {
        const file = `${root}/etc/${name}`;
        return [name, fs.lstatSync(file).isFile() && fs.readFileSync(file, 'utf8')];
      });
  async function apply(yaml, more = {}) {
    const context = { ...dom0.context, memo: new Memo(), ...more };
    const chunks = chunksOf(context, yaml.replace(/\{(\w+)\.(\w+): \[/g, '{$1: [$2, '));
    return Object.values(toPlain((await applyChunks(context, chunks)).results));
  }
  return { root, dom0, snapshot, apply };
}

const BREAKING = [
  [`${D}/40-new.policy: {file.managed: [contents: "${BAD}"]}`, '40-new.policy:1'],
  [`${D}/40-New.policy: {file.managed: [contents: "${GOOD}"]}`, '40-New.policy: a policy file cannot'],
  [`${D}/40-New.policy: {file.touch: []}`, '40-New.policy: a policy file cannot'],
  [`${D}/include/more: {file.managed: [contents: "${BAD}"]}`, 'include/more:1'],
  [
    `/run/qubes/policy.d/1.policy: {file.managed: [contents: "${BAD}", makedirs: True]}`,
    '/run/qubes/policy.d/1.policy:1',
  ],
  [`${D}/30-a.policy: {file.append: [text: "${BAD}"]}`, '30-a.policy:4'],
  [`${D}/30-a.policy: {file.prepend: [text: "${BAD}"]}`, '30-a.policy:1'],
  [`${D}/30-a.policy: {file.replace: [pattern: allow, repl: alow]}`, '30-a.policy:2'],
  [`${D}/30-a.policy: {file.uncomment: [regex: " first"]}`, '30-a.policy:1'],
  [`${D}/30-a.policy: {file.line: [mode: insert, location: end, content: "${BAD}"]}`, '30-a.policy:4'],
  [`${D}/30-a.policy: {file.blockreplace: [content: "${BAD}", append_if_not_found: True]}`, '30-a.policy:5'],
  [`${D}/40-b.policy: {file.serialize: [dataset: {a: 1}]}`, '40-b.policy:1'],
  [`${D}/40-b.policy: {ini.options_present: [sections: {a: {b: c}}]}`, '40-b.policy:'],
  [`${D}/40-b.policy: {file.copy: [source: ${D}/notes.txt]}`, '40-b.policy:1'],
  [`${D}/40-b.policy: {file.rename: [source: ${D}/notes.txt]}`, '40-b.policy:1'],
  [`${D}/40-b.policy: {file.symlink: [target: notes.txt]}`, '40-b.policy:1'],
  [`/etc/moved: {file.rename: [source: ${D}/include]}`, '30-a.policy:3'],
  [`${D}/include/more: {file.absent: []}`, '30-a.policy:3'],
  [`${D}/include: {file.directory: [clean: True]}`, '30-a.policy:3'],
  ['/etc/qubes: {file.absent: []}', `${D}: Qubes needs`],
  [`${D}: {file.recurse: [source: "salt://bad"]}`, '20-typo.policy:2'],
  [`x: {module.run: [file.write: [${D}/40-b.policy, "${BAD}"]]}`, '40-b.policy:1'],
];

test('a state that would break the policy fails with file and line and writes nothing, in a dry run too', async (t) => {
  const { apply, snapshot } = await dom0With(t, MACHINE);
  const before = snapshot();
  for (const [yaml, place] of BREAKING) {
    for (const dryRun of [true, false]) {
      const [{ result, comment }] = await apply(yaml, { test: dryRun });
      assert.ok(result === false && comment.includes(place), `${yaml} (${dryRun}): ${comment}`);
      assert.deepEqual(snapshot(), before, yaml);
    }
  }
});

test('a function cannot break it either, nor a write to where a link in it leads', async (t) => {
  const { root, dom0, apply } = await dom0With(t, { ...MACHINE, '/etc/kept': `${GOOD}\n` });
  fs.symlinkSync('../../kept', `${root}${D}/50-link.policy`);
  for (const [fn, ...args] of [
    ['file.append', `${D}/30-a.policy`, BAD],
    ['file.write', '/etc/kept', BAD],
    ['file.remove', `${D}/include`],
    ['file.rename', `${D}/notes.txt`, `${D}/1.policy`],
    ['cp.get_file', 'salt://bad/20-typo.policy', `${D}/1.policy`],
  ]) {
    const said = await callFunction(dom0.context, { fn, args, keywords: new PyDict() }).catch(describeError);
    assert.match(said, /would deny every call[^]*\.policy:\d/, fn);
  }
  assert.equal((await apply(`/etc/kept: {file.append: [text: "${BAD}"]}`, { test: true }))[0].result, false);
});

test('sound changes run, and a dry run sees the files of earlier states', async (t) => {
  const yaml = `
/etc/outside: {file.managed: [contents: "${GOOD}"]}
${D}/include/new: {file.managed: [contents: "${GOOD}"]}
${D}/40-b.policy: {file.managed: [contents: "!include include/new\\n!include /etc/outside"]}
${D}: {file.recurse: [source: "salt://pair"]}
${D}/notes.txt: {file.append: [text: "not a rule"]}
${D}/30-a.policy: {file.absent: []}
${D}/include/more: {file.absent: []}`;
  const { apply, dom0 } = await dom0With(t, MACHINE);
  for (const dryRun of [true, false]) {
    const results = await apply(yaml, { test: dryRun });
    assert.deepEqual(
      results.filter(({ result }) => result !== (dryRun ? null : true)),
      [],
    );
    const { rules } = await dom0.policy.foreseen();
    assert.deepEqual(
      rules.map(({ file }) => file),
      [`${D}/include/pair`, `${D}/include/new`, '/etc/outside'],
    );
  }
});

test('a broken policy can be mended a line at a time, and holds up no other file', async (t) => {
  const { apply } = await dom0With(t, { [`${D}/30-a.policy`]: `${BAD}\na.B * work vault dny\n` });
  const results = await apply(`
other: {file.managed: [name: ${D}/40-b.policy, contents: "${GOOD}"]}
no-mend: {file.append: [name: ${D}/30-a.policy, text: "${GOOD}"]}
one: {file.replace: [name: ${D}/30-a.policy, pattern: alow, repl: allow]}
two: {file.replace: [name: ${D}/30-a.policy, pattern: dny, repl: deny]}`);
  assert.deepEqual(
    results.map(({ result }) => result),
    [true, false, true, true],
  );
  assert.match(results[2].warnings[0], /still cannot read[^]*30-a.policy:2/);
  assert.equal(results[3].warnings, undefined);
});

test('a command that breaks the policy fails its state afterwards', async (t) => {
  const { root, dom0, apply } = await dom0With(t, MACHINE);
  const machine = confineToFolder(localHost(), root);
  t.after(() => machine.close());
  const exit = { status: 0, stdout: Buffer.alloc(0), stderr: Buffer.alloc(0), pid: 1, timedOut: false };
  const guard = new PolicyGuard({ ...machine, run: async () => (writeFiles(root, { [`${D}/1.policy`]: BAD }), exit) });
  const inDom0 = { host: guard.host, dom0: { ...dom0.context.dom0, guardPolicy: (state) => guard.guarded(state) } };
  const [{ result, comment }] = await apply('x: {cmd.run: [cwd: /, shell: /bin/sh]}', inDom0);
  assert.equal(result, false);
  assert.match(comment, /no longer read[^]*1\.policy:1/);
});

test('lint names the line of the tree, on a machine that is not Qubes too', async (t) => {
  const { dom0 } = await dom0With(t, {
    '/srv/salt/t.j2': '# rules\n{% for q in ["a", "b"] %}\na.B * {{ q }} vault alow\n{% endfor %}\n',
    '/srv/salt/s.sls': `
${D}/30-a.policy:
  file.managed:
    - group: qubes
    - contents: |
        a.B * $anyvm vault deny
        a.C * @anyvm @anyvm ask
        a.C +x work vault allow
${D}/31-b.policy: {file.managed: [source: 'salt://t.j2', template: jinja]}
${D}/32-c.policy: {file.managed: [contents: '!include include/admin-local-ro']}
${D}/33-d.policy: {file.managed: [contents: '!include include/d', require: [file: d]]}
d: {file.managed: [name: ${D}/include/d, contents: '${GOOD}']}`,
  });
  const { findings } = await lint(await Preview.open(dom0, {}), { names: ['s'], targets: [] });
  assert.deepEqual(
    findings.map(
      ({ file, line, severity, message }) => `${file}:${line} ${severity} ${/[\w-]+\.policy:\d/.exec(message)}`,
    ),
    [
      '/srv/salt/s.sls:6 warning 30-a.policy:1',
      '/srv/salt/s.sls:8 warning 30-a.policy:3',
      '/srv/salt/s.sls:10 note 32-c.policy:1',
      '/srv/salt/t.j2:3 error 31-b.policy:3',
      '/srv/salt/t.j2:3 error 31-b.policy:5',
    ],
  );
});
