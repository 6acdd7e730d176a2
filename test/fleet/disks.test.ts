import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, before, describe, test } from 'node:test';
import { execa } from 'execa';
import { needs } from '../support/needs.ts';
import { inRunOrder } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';

const LINE = 'x'.repeat(20_000);
const sls = (states) => `#!json\n${JSON.stringify(Object.fromEntries(states.map((state, n) => [`s${n}`, state])))}`;
const state = (fn, name, args = {}) => ({
  [fn]: Object.entries({ name, ...args }).map(([key, value]) => ({ [key]: value })),
});

const edits = (file) => [
  state('file.managed', file, { contents: `a = 1\n#b${LINE}` }),
  state('file.append', file, { text: `c${LINE}` }),
  state('file.prepend', file, { text: `#d${LINE}` }),
  state('file.replace', file, { pattern: '^a = 1', repl: `a = 1\n#e${LINE}`, backup: false }),
  state('file.line', file, { content: `#f${LINE}`, mode: 'insert', location: 'end' }),
  state('file.blockreplace', file, { content: `#g${LINE}`, append_if_not_found: true, backup: false }),
  state('file.keyvalue', file, { key: 'h', value: LINE, append_if_not_found: true }),
  state('file.patch', file, { source: 'salt://grow.patch' }),
];

/** Every state that writes contents. /small has no room for any of it. */
const WRITERS = [
  ...['/small/f', '/small/linked', '/opt/mounted'].flatMap(edits),
  state('file.comment', '/small/f', { regex: '^a' }),
  state('file.uncomment', '/small/f', { regex: '^z' }),
  state('file.managed', '/small/new', { source: 'salt://tree/large' }),
  state('file.serialize', '/small/f', { dataset: { a: LINE } }),
  state('file.decode', '/small/f', { encoded_data: btoa(LINE) }),
  state('file.recurse', '/small/old', { source: 'salt://tree' }),
  state('ini.options_present', '/small/f', { sections: { a: LINE } }),
  state('ssh_auth.present', 'AAAAB3NzaC1yc2E', { user: 'root', config: '/small/f', comment: LINE }),
  ...['file.copy', 'file.rename'].flatMap((fn) => [
    state(fn, '/small/new', { source: '/opt/tree' }),
    state(fn, '/small/old', { source: '/opt/tree', force: true }),
    state(fn, '/small/old', { source: '/opt/tree/large', force: true }),
    state(fn, '/small/f', { source: '/opt/tree', force: true }),
  ]),
  state('archive.extracted', '/small/new/deep', { source: 'salt://tree.tar', if_missing: '/small/new' }),
  state('archive.extracted', '/small', { source: 'salt://tree.tar', if_missing: '/small/tree' }),
  state('archive.extracted', '/small/old', { source: 'salt://tree.tar', clean_parent: true }),
];

const SET_UP = `set -e
mkdir -p /small /opt/tree; mount -t tmpfs -o size=256k tmpfs /small; mkdir /small/old
echo a > /opt/tree/a; head -c 300000 /dev/zero > /opt/tree/large; echo old > /small/old/kept
for name in f linked source; do printf 'a = 1\\n#z\\n' > /small/$name; done
ln /small/linked /small/twin; touch /opt/mounted; mount --bind /small/source /opt/mounted
cat /dev/zero > /small/filler 2>/dev/null || true`;
const SNAPSHOT = 'find /small /opt/tree /opt/mounted -print -type f -exec cksum {} + | sort';

describe('the disks of dom0 and of a qube', needs('namespaces', 'patch'), () => {
  let box;
  const cleanUps = [];
  after(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())));
  before(async () => {
    box = await sandbox(
      { after: (cleanUp) => cleanUps.push(cleanUp) },
      {
        fleet: { qubes: { work: { label: 'blue', running: true } } },
        files: {
          'srv/salt/tree/large': LINE.repeat(15),
          'srv/salt/grow.patch': `--- f\n+++ f\n@@ -1,0 +2 @@\n+#i${LINE}\n`,
          'srv/salt/writers.sls': sls(WRITERS),
        },
      },
    );
    await execa('tar', ['-cf', 'tree.tar', 'tree'], { cwd: `${box.dir}/srv/salt` });
  });

  async function sh(qube, script) {
    const { exitCode, stdout, all } = await box.sh(qube, script);
    assert.equal(exitCode, 0, all);
    return stdout;
  }
  async function apply(qube, name) {
    const where = qube === 'dom0' ? ['--dom0-only'] : ['--skip-dom0', `--targets=${qube}`, '--isolation=jail'];
    return inRunOrder(Object.values((await box.json(...where, 'state.apply', name)).value)[0]);
  }
  async function applyAll(qube, states) {
    box.write({ 'srv/salt/now.sls': sls(states) });
    const results = await apply(qube, 'now');
    assert.deepEqual(
      results.map(({ result, comment }) => result || comment),
      states.map(() => true),
    );
  }

  for (const qube of ['dom0', 'work']) {
    test(`in ${qube}, a full disk fails every state that writes, and each leaves things as they were`, async () => {
      const before = await sh(qube, `${SET_UP}\n${SNAPSHOT}`);
      const results = await apply(qube, 'writers');
      for (const [n, writer] of WRITERS.entries()) {
        const said = `${JSON.stringify(writer).slice(0, 100)}: ${results[n].comment}`;
        assert.ok(results[n].result === false && /No space left/.test(results[n].comment), said);
      }
      assert.equal(await sh(qube, SNAPSHOT), before);
    });

    test(`in ${qube}, a file that is a mount point is written in place`, async () => {
      await sh(
        qube,
        'touch /opt/kept /opt/bound /opt/plain; mount --bind /opt/kept /opt/bound; echo 1 | tee /opt/1 /opt/2',
      );
      await applyAll(qube, [
        state('file.copy', '/opt/bound', { source: '/opt/1', force: true }),
        state('file.rename', '/opt/bound', { source: '/opt/2', force: true }),
        ...['/opt/bound', '/opt/plain'].flatMap(edits),
      ]);
      await sh(qube, 'cmp /opt/kept /opt/plain && test ! -e /opt/2');
    });
  }

  test('a qube keeps archives on its disk, and only until their state ends', async () => {
    await sh('work', 'mount -o remount,size=128k /tmp');
    await applyAll('work', [
      state('archive.extracted', '/opt/unpacked', { source: 'salt://tree.tar' }),
      state('cmd.run', '! ls -A /var/tmp /tmp | grep qctl'),
    ]);
  });

  test('a qube has restorecon label what is new, and copies names that are not UTF-8', async () => {
    await sh(
      'work',
      `printf '#!/bin/sh\\nshift; printf "%%s\\\\n" "$@" >> /opt/labelled' > /usr/sbin/restorecon; chmod +x /usr/sbin/restorecon`,
    );
    fs.mkdirSync(`${box.dir}/srv/salt/latin`);
    fs.writeFileSync(Buffer.from(`${box.dir}/srv/salt/latin/caf\xe9`, 'latin1'), 'bytes');
    await applyAll('work', [
      state('file.managed', '/rw/config/a/f', { contents: 'new', makedirs: true }),
      state('file.managed', '/rw/config/a/f', { contents: 'keeps its label' }),
      state('file.symlink', '/rw/config/l', { target: 'a' }),
      state('file.copy', '/rw/config/b', { source: '/rw/config/a' }),
      state('archive.extracted', '/rw/config', { source: 'salt://tree.tar' }),
      state('file.recurse', '/opt/latin', { source: 'salt://latin' }),
    ]);
    const labelled = ['a', 'a/f', 'l', 'b', 'tree'].map((name) => `/rw/config/${name}`);
    assert.deepEqual((await sh('work', 'grep ^/rw /opt/labelled')).split('\n'), labelled);
    assert.equal(await sh('work', `cat "$(printf '/opt/latin/caf\\351')"`), 'bytes');
  });
});
