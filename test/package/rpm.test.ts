import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { needs } from '../support/needs.ts';
import { PROJECT, temporaryFolder } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';

async function build() {
  const folder = temporaryFolder();
  await execa(path.join(PROJECT, 'rpm/build'), [folder]);
  return path.join(folder, fs.readdirSync(folder)[0]);
}

const FILES = {
  'srv/salt/hello/init.sls': '/home/user/hello:\n  file.managed:\n    - contents: hello {{ grains.id }}\n',
  'srv/salt/hello/init.top': 'base:\n  work: [hello]\n',
};

test('the package', needs('rpmbuild', 'namespaces', 'zsh', '/usr/bin/node'), async (t) => {
  const rpm = await build();
  const box = await sandbox(t, { fleet: { node: false, qubes: { work: {} } }, files: FILES });
  const inDom0 = async (script) => {
    const result = await box.sh('dom0', script);
    assert.equal(result.exitCode, 0, result.all);
    return result.stdout;
  };

  await t.test('is the same every time', async () => {
    assert.ok(fs.readFileSync(rpm).equals(fs.readFileSync(await build())));
  });

  await t.test('needs only Node with its ICU data, and installs', async () => {
    const requires = (await inDom0(`rpm -qp --requires ${rpm}`))
      .split('\n')
      .filter((line) => !line.startsWith('rpmlib('));
    assert.deepEqual(requires, ['nodejs >= 20', 'nodejs-full-i18n']);
    assert.equal(await inDom0(`rpm -qp --qf '%{ARCH} %{RECOMMENDNAME}' ${rpm}`), 'noarch git');
    await inDom0(`rpm -i --nodeps ${rpm}`);
    assert.match(await inDom0('zcat /usr/share/man/man1/qctl.1.gz'), /\\-\\-targets/);
  });

  await t.test('runs the main job', async () => {
    assert.match(await inDom0('qctl top.enable hello && qctl --targets=work state.apply'), /^work: OK/m);
    assert.equal((await box.exec('work', ['cat', '/home/user/hello'])).stdout, 'hello work');
  });

  await t.test("prints qubesctl's forms through a link of that name", async () => {
    const stdout = await inDom0(
      'ln -s qctl /usr/bin/qubesctl && qubesctl --skip-dom0 --targets=work,sys-net state.highstate',
    );
    assert.deepEqual(stdout.split('\n').sort(), ['sys-net: SKIP (nothing to do)', 'work: OK']);
  });

  await t.test('completes functions, SLS and qube names in bash', async () => {
    const complete = (line) =>
      inDom0(
        `bash -c '. /usr/share/bash-completion/completions/qctl; COMP_LINE="${line}"; COMP_POINT=${line.length}; _qctl; echo "\${COMPREPLY[*]}"'`,
      );
    assert.equal(await complete('qctl state.app'), 'state.apply');
    assert.equal(await complete('qctl --all state.apply hel'), 'hello');
    assert.equal(await complete('qctl --targets=work,sys-'), 'work,sys-firewall work,sys-net');
    assert.equal(await complete('qctl --targets wo'), 'work');
  });

  await t.test('and in zsh', async () => {
    const script =
      'compadd() { while [[ $1 != -- ]]; do shift; done; shift; print -r -- $@ }; words=(qctl state.sls hel); CURRENT=3; . /usr/share/zsh/site-functions/_qctl';
    assert.equal((await box.exec('dom0', ['zsh', '-fc', script])).stdout.trim(), 'hello');
  });
});
