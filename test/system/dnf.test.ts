import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needs } from '../support/needs.ts';
import { machine } from './machine.ts';

/** Without this program, the sandbox's dom0 is an ordinary machine with dnf. */
const NOT_QUBES = 'rm "$(command -v qubes-dom0-update)"';

const REPOSITORY = String.raw`
mkdir -p /srv/repo /srv/low /etc/yum.repos.d; cd /srv/repo
printf '[main]\nreleasever=41\nreposdir=/etc/yum.repos.d\n' > /etc/dnf/dnf.conf
rpm() {
  printf 'Name: %s\nVersion: %s\nRelease: 1\nSummary: x\nLicense: MIT\nBuildArch: noarch\n%b%%description\n%%files\n' $1 $2 "$3" > /tmp/spec
  rpmbuild --quiet -bb -D "_rpmdir $PWD" -D '_topdir /tmp/build' /tmp/spec
}
rpm qa 1.0; rpm qa 2.0 'Epoch: 1\n'; rpm qb 1.0 'Recommends: qc\n'; rpm qc 1.0
rpm bad 1.0 '%pre -p <lua>\nerror("no such user")\n'
createrepo_c -q .
cd /srv/low; rpm qa 3.0 'Epoch: 1\n'; createrepo_c -q .
cd /srv/salt; rpm own 1.0 'Requires: qc >= 1\n'
`;

const options = needs('namespaces', 'dnf', 'rpmbuild', 'createrepo_c');

const repo = ['pkgrepo.managed', { name: 'local', baseurl: 'file:///srv/repo', gpgcheck: false, enabled: false }];

test('dnf installs, upgrades and removes', options, async (t) => {
  const { converge, apply, sh, refuses } = await machine(t, { family: 'RedHat', setUp: REPOSITORY + NOT_QUBES });
  const some = { pkgs: [{ qa: '1.*' }, 'qb.noarch'], setopt: 'install_weak_deps=False', enablerepo: 'local' };
  assert.deepEqual(await converge({ repo, some: ['pkg.installed', some] }), {
    repo: { repo: 'local' },
    some: { qa: { old: '', new: '1.0-1' }, qb: { old: '', new: '1.0-1' } },
  });
  assert.equal(
    await sh('cat /etc/yum.repos.d/local.repo'),
    '[local]\nname=local\nbaseurl=file:///srv/repo\ngpgcheck=0\nenabled=0',
  );
  const results = await apply({
    local: ['pkgrepo.managed', { enabled: true }],
    low: ['pkgrepo.managed', { baseurl: 'file:///srv/low', gpgcheck: false, priority: 200 }],
    none: ['pkg.uptodate', { bugfix: true }],
    all: ['pkg.uptodate'],
    qb: ['pkg.removed'],
    'rpm -e qa': ['cmd.run'],
    qa: ['pkg.latest', { refresh: false }],
  });
  assert.deepEqual(results.local.changes, { enabled: { old: '0', new: '1' } });
  assert.equal(results.none.comment, 'System is already up-to-date');
  assert.deepEqual(results.all.changes, { qa: { old: '1.0-1', new: '1:2.0-1' } });
  assert.deepEqual(results.qb.changes, { qb: { old: '1.0-1', new: '' } });
  assert.deepEqual(results.qa.changes, { qa: { old: '', new: '1:2.0-1' } });
  await refuses({
    nothing: ['pkg.installed', { refresh: false }, /^.*(match|argument): nothing/],
    bad: ['pkg.installed', { refresh: false }, /^.*no such user/],
  });
  await converge({ local: ['pkgrepo.absent'] });
});

const RPM = 'case $1 in --eval) echo /srv/db;; -qa) cat /srv/db;; *) exit 1;; esac';

test('dnf 5 gets its flags after the command, and its holds are understood', needs('namespaces'), async (t) => {
  const dnf5 = `echo "$*" >> /srv/calls
    case "$*" in
      *'versionlock list') cat /srv/locks;;
      *'versionlock add'*) printf '# Added\\nPackage name: qa\\nevr = 1.0-1\\n' > /srv/locks;;
      *list*--security*) echo 'Unknown argument "--security" for command "list".' >&2; exit 2;;
      *'list --upgrades'*) echo 'qa.noarch 2.0-1 local';;
      *install*) echo 'qa.noarch 1.0-1 .' > /srv/db;;
    esac`;
  const setUp = `${NOT_QUBES}; touch /srv/db /srv/locks`;
  const { converge, apply, sh, refuses } = await machine(t, { family: 'RedHat', programs: { dnf5, rpm: RPM }, setUp });
  await converge({ qa: ['pkg.installed', { hold: true, skip_verify: true, refresh: false }] });
  assert.equal(await sh('grep install /srv/calls'), '-y install --best --allowerasing --nogpgcheck qa');
  await refuses({ qa: ['pkg.installed', { version: '2' }, /held: qa\nSet update_holds/] });
  const upgrades = await apply({ all: ['pkg.uptodate'], fixes: ['pkg.uptodate', { security: true }] }, 'test=True');
  assert.deepEqual([upgrades.all.result, upgrades.fixes.result], [true, true]);
  await sh('rm /srv/locks');
  await refuses({ qa: ['pkg.unheld', {}, /No such file/] });
});

test('dom0 installs a file with what it needs, and a template', options, async (t) => {
  const setUp = `${REPOSITORY}printf '[local]\\nbaseurl=file:///srv/repo\\ngpgcheck=0\\n' > /etc/yum.repos.d/local.repo`;
  const { box, converge, refuses } = await machine(t, { family: 'RedHat', setUp });
  const installed = (version) => ({ old: '', new: version });
  assert.deepEqual(
    await converge({
      own: ['pkg.installed', { sources: [{ own: 'salt://noarch/own-1.0-1.noarch.rpm' }] }],
      'qubes-template-fedora-43': ['pkg.installed', { enablerepo: 'qubes-templates-itl', setopt: 'a=b' }],
    }),
    {
      own: { own: installed('1.0-1'), qc: installed('1.0-1') },
      'qubes-template-fedora-43': { 'qubes-template-fedora-43': installed('installed') },
    },
  );
  assert.equal((await box.states())['fedora-43'], 'Halted');
  await refuses({
    nothing: ['pkg.installed', { refresh: false }, /^(?![^]*\[[\d;]+m).*(match|argument): nothing/],
    'qubes-template-fedora-43': ['pkg.latest', { refresh: false }, /is a template/],
  });
});

test('dom0 goes through qubes-dom0-update, and never agrees to a reboot', needs('namespaces'), async (t) => {
  const update = String.raw`echo "$*" >> /srv/calls
    case "$*" in
      *check-update) exit 100;;
      *nothing) printf 'No match\033[2J'; exit 1;;
      *qa) echo 'qa.noarch 1.0-1 .' > /srv/db; read halt; read reboot; echo "reboot: $reboot" >> /srv/calls;;
    esac`;
  const programs = { 'qubes-dom0-update': update, rpm: RPM };
  const { converge, sh, refuses } = await machine(t, { family: 'RedHat', programs, setUp: 'touch /srv/db' });
  const { some } = await converge({
    some: ['pkg.installed', { pkgs: ['qa', 'qubes-template-debian-12'], setopt: 'a=b' }],
  });
  assert.deepEqual(some, { qa: { old: '', new: '1.0-1' } });
  assert.deepEqual((await sh('cat /srv/calls')).split('\n'), [
    '--quiet --assumeyes --setopt=a=b --clean --action=clean expire-cache',
    '--quiet --assumeyes --setopt=a=b --action=check-update',
    '-y --best --allowerasing --setopt=a=b --action=install qa',
    'reboot: n',
  ]);
  await refuses({ nothing: ['pkg.installed', {}, /No match_\[2J/] });
});
