import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needs } from '../support/needs.ts';
import { machine, spy } from './machine.ts';

const SOURCE = 'deb [trusted=yes] file:/srv/repo ./';

const REPOSITORY = String.raw`
rm -rf /etc/apt/sources.list /etc/apt/sources.list.d/* /var/lib/apt/lists/* /etc/apt/apt.conf.d/*
: > /var/lib/dpkg/status
mkdir -p /srv/repo; cd /srv/repo
deb() {
  mkdir -p /tmp/$1/DEBIAN /tmp/$1/etc; echo $2 > /tmp/$1/etc/$1.conf; echo /etc/$1.conf > /tmp/$1/DEBIAN/conffiles
  printf 'Package: %s\nVersion: %s\nArchitecture: all\nMaintainer: a <a@b>\nDescription: x\n%b' $1 $2 "$3" > /tmp/$1/DEBIAN/control
  file=$1_$2.deb; dpkg-deb -Znone -b /tmp/$1 $file
  { cat /tmp/$1/DEBIAN/control; printf 'Filename: ./%s\nSize: %s\nSHA256: %.64s\n\n' $file $(stat -c %s $file) "$(sha256sum $file)"; } >> Packages
}
deb qa 1.0; deb qa 1.5; deb qa 2.0; deb qb 1.0 'Recommends: qc\n'; deb qc 1.0; deb qd 1.0 'Provides: qv\n'
deb broken 1.0 'Depends: nowhere\n'
mkdir -p /tmp/bad/DEBIAN; printf '#!/bin/sh\necho no such user; exit 3\n' | install /dev/stdin /tmp/bad/DEBIAN/postinst; deb bad 1.0
cp qc_1.0.deb /srv/salt/qc
echo '${SOURCE}' > /etc/apt/sources.list
`;

const options = needs('namespaces', 'apt-get');
const added = (version) => ({ old: '', new: version });

test('apt installs, holds, upgrades, downgrades and purges', options, async (t) => {
  const { converge, sh, apply, call } = await machine(t, { setUp: REPOSITORY });
  const dry = await apply({ qa: ['pkg.latest'] }, 'test=True');
  assert.equal(dry.qa.result, null);
  assert.equal(await sh('ls /var/lib/apt/lists'), '');

  assert.deepEqual(
    await converge({
      some: ['pkg.installed', { pkgs: [{ qa: '<2' }, 'qb'], install_recommends: false, setopt: 'a=b' }],
      qc: ['pkg.installed', { sources: [{ qc: 'salt://qc' }], hold: true }],
      qv: ['pkg.installed', { resolve_capabilities: true }],
    }),
    {
      some: { qa: added('1.5'), qb: added('1.0') },
      qc: { qc: { old: 'install', new: '1.0\nhold' } },
      qv: { qd: added('1.0') },
    },
  );
  assert.match(String(await call('pkg.upgrade', 'bugfix=True')), /no argument 'bugfix'/);
  assert.deepEqual(await call('pkg.list_upgrades'), { qa: '2.0' });
  assert.deepEqual(await converge({ all: ['pkg.uptodate'], qb: ['pkg.removed'], qd: ['pkg.purged'] }), {
    all: { qa: { old: '1.5', new: '2.0' } },
    qb: { qb: { old: '1.0', new: '' } },
    qd: { installed: { qd: { old: '1.0', new: '' } }, removed: {} },
  });
  const { down, up } = await apply({
    down: ['pkg.installed', { name: 'qa', version: '1.0*', hold: true }],
    up: ['pkg.latest', { name: 'qa' }],
  });
  assert.equal(down.changes.qa.new, '1.0\nhold');
  assert.deepEqual(up.changes, { qa: { old: '1.0', new: '2.0' } });
  assert.equal(await sh('apt-mark showhold'), 'qa\nqc');
  await converge({ qc: ['pkg.unheld'] });
  assert.equal(await sh('apt-mark showhold'), 'qa');
  await converge({ qc: ['pkg.held', { replace: true }] });
  assert.equal(await sh('apt-mark showhold'), 'qc');
});

test('apt is asked once, yet nothing is stale, and a failure names its cause', options, async (t) => {
  const programs = { 'apt-get': spy('apt-get'), 'dpkg-query': spy('dpkg-query') };
  const { apply, sh, call, refuses } = await machine(t, { setUp: REPOSITORY, programs });
  const count = (pattern) => sh(`grep -c '${pattern}' /srv/calls; : > /srv/calls`);
  const { again } = await apply({
    qa: ['pkg.installed', { refresh: true }],
    qc: ['pkg.installed', { refresh: true }],
    'dpkg -r qa': ['cmd.run'],
    again: ['pkg.installed', { name: 'qa' }],
    '/etc/apt/sources.list': ['file.append', { text: '# edited' }],
    qd: ['pkg.installed'],
  });
  assert.deepEqual(again.changes, { qa: added('2.0') });
  assert.equal(await count(' update$'), '2');
  await apply({ qa: ['pkg.installed', { refresh: true }], qc: ['pkg.installed'], qb: ['pkg.removed'] });
  assert.equal(await count('.'), '1');
  await refuses({
    nothing: ['pkg.installed', {}, /^E: Unable to locate package nothing/],
    broken: ['pkg.installed', {}, /^broken : Depends: nowhere/],
    qa: ['pkg.installed', { version: '>3' }, /available: 2.0, 1.5, 1.0/],
    qv: ['pkg.installed', {}, /provided by qd/],
    '--purge': ['pkg.installed', {}, /not a valid package name/],
    bad: ['pkg.installed', {}, /^dpkg: error processing package bad .* exit status 3\n[^]*no such user/],
  });
  assert.equal(await call('pkg.which', '/etc/qc.conf'), 'qc');
});

test('apt sees a hold on what is not installed, and a package that is half installed', options, async (t) => {
  const setUp = `${REPOSITORY}apt-get update; dpkg --unpack qc_1.0.deb; apt-mark hold qa qb`;
  const programs = { 'apt-get': 'echo "$GIVEN" >> /srv/given; exec /usr/bin/apt-get "$@"' };
  const { apply, sh, call } = await machine(t, { setUp, programs });
  const { qc, held, qa } = await apply({
    qc: ['pkg.removed'],
    held: ['pkg.held', { name: 'qa' }],
    qa: ['pkg.installed', { refresh: false }],
    qb: ['pkg.unheld'],
  });
  assert.deepEqual([qc.changes, held.changes, qa.changes], [{ qc: { old: '1.0', new: '' } }, {}, { qa: added('2.0') }]);
  assert.equal(await call('pkg.latest_version', 'qd:all', 'env={GIVEN: to-update}'), '1.0');
  assert.equal(await sh('apt-mark showhold; tail -1 /srv/given'), 'qa\nto-update');
});

test('pkgrepo adds, disables and removes a signed apt source', needs('namespaces', 'apt-get', 'gpg'), async (t) => {
  const setUp = `${REPOSITORY}
    rm /etc/apt/sources.list; export GNUPGHOME=$(mktemp -d)
    gpg -q --batch --passphrase '' --quick-gen-key test ed25519; gpg -a --export > /srv/salt/key.asc
    printf 'Date: %s\\nSHA256:\\n %.64s %s Packages\\n' "$(date -Ru)" "$(sha256sum Packages)" $(stat -c %s Packages) |
      gpg --clearsign > InRelease
    gpgconf --kill all`;
  const { converge, sh } = await machine(t, { setUp });
  const name = 'deb [signed-by=/etc/apt/keyrings/q.gpg] file:/srv/repo ./';
  const repo = { name, file: '/etc/apt/sources.list.d/q.list', key_url: 'salt://key.asc' };
  assert.deepEqual(await converge({ repo: ['pkgrepo.managed', repo], qc: ['pkg.installed'] }), {
    repo: { repo: name },
    qc: { qc: added('1.0') },
  });
  const { off } = await converge({ off: ['pkgrepo.managed', { ...repo, disabled: true }] });
  assert.deepEqual(off, { disabled: { old: false, new: true }, line: { old: name, new: `# ${name}` } });
  await converge({ gone: ['pkgrepo.absent', { name }] });
  assert.equal(await sh('ls /etc/apt/sources.list.d'), '');
});

test('pkgrepo reads and writes deb822 sources, and adds none twice', options, async (t) => {
  const stock = `# Debian's own
Types: deb deb-src
URIs: https://example.org/debian/
# A comment
suites: trixie
 trixie-updates
Components: main non-free-firmware
Signed-By: /usr/share/keyrings/debian.gpg
X-Note: kept`;
  const folder = '/etc/apt/sources.list.d';
  const setUp = `${REPOSITORY}rm /etc/apt/sources.list; cp /srv/stock ${folder}/debian.sources`;
  const { apply, converge, sh } = await machine(t, {
    setUp,
    files: { 'srv/stock': `${stock}\n`.replaceAll('\n', '\r\n') },
  });
  const debian = (rest, more) => ({ name: `deb https://example.org/debian ${rest}`, refresh: false, ...more });
  const { known } = await apply({
    known: ['pkgrepo.managed', debian('trixie-updates main', { file: `${folder}/a.list` })],
  });
  assert.deepEqual([known.result, known.changes], [true, {}]);

  await converge({
    more: ['pkgrepo.managed', debian('trixie main contrib')],
    less: ['pkgrepo.absent', { name: 'deb-src https://example.org/debian trixie-updates main non-free-firmware' }],
  });
  const targets = "apt-get indextargets --no-release-info --format '$(TARGET_OF) $(RELEASE) $(COMPONENT)' | sort -u";
  assert.deepEqual((await sh(targets)).split('\n'), [
    ...['contrib', 'main', 'non-free-firmware'].map((component) => `deb trixie ${component}`),
    ...['deb trixie-updates', 'deb-src trixie'].flatMap((place) => [`${place} main`, `${place} non-free-firmware`]),
  ]);
  assert.equal(await sh(`grep -c '^Signed-By\\|^X-Note' ${folder}/debian.sources; rm ${folder}/*`), '6');

  const file = `${folder}/q.sources`;
  const repo = { name: 'deb [arch=amd64,arm64] file:/srv/repo ./', file, trusted: true, comments: ['Local'] };
  await converge({ repo: ['pkgrepo.managed', repo], qc: ['pkg.installed'] });
  const written = '# Local\nTypes: deb\nURIs: file:/srv/repo\nSuites: ./\nArchitectures: amd64 arm64\nTrusted: yes';
  assert.equal(await sh(`cat ${file}`), written);
  await converge({ repo: ['pkgrepo.managed', { ...repo, enabled: false, clean_file: true }] });
  assert.equal(await sh(`cat ${file}`), `${written}\nEnabled: no`);
  await converge({ repo: ['pkgrepo.absent', { name: SOURCE }] });
  assert.equal(await sh(`ls ${folder}`), '');
});

test('pkg.downloaded fills the cache and installs nothing', options, async (t) => {
  const { converge, sh } = await machine(t, { setUp: REPOSITORY.replace('file:/srv', 'copy:/srv') });
  const { some } = await converge({ some: ['pkg.downloaded', { pkgs: [{ qa: '1.5' }, { qc: 'latest' }] }] });
  assert.deepEqual(some, { qa: added('1.5'), qc: added('1.0') });
  assert.equal(await sh('cat /var/lib/dpkg/status'), '');
});
