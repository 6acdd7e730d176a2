import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needs } from '../support/needs.ts';
import { machine } from './machine.ts';

const REPOSITORIES = String.raw`
rm -rf /var/lib/pacman; mkdir -p /srv/core /srv/extra /var/lib/pacman/local /var/cache/pacman/pkg
printf '[options]\nArchitecture = auto\nSigLevel = Never\n' > /etc/pacman.conf
package() {
  mkdir -p /tmp/$2/opt; cd /tmp/$2; echo $3 > opt/$2
  printf 'pkgname = %s\npkgver = %s\narch = any\nsize = 1\n%b' $2 $3 "$4" > .PKGINFO
  tar -czf /srv/$1/$2-$3-any.pkg.tar.gz .PKGINFO opt
}
package core qa 1.5-1; package extra qa 2.0-1; package core qb 1.0-1 'depend = qc\n'; package core qc 1.0-1
package core qd 1.0-1 'provides = qv\n'; package core broken 1.0-1 'depend = nowhere\n'; package salt qa 1.0-1
for name in core extra; do
  repo-add -q /srv/$name/$name.db.tar.gz /srv/$name/*.pkg.tar.gz
  printf '[%s]\nServer = file:///srv/%s\n' $name $name >> /etc/pacman.conf
done
`;

const added = (version) => ({ old: '', new: version });

test('pacman installs, upgrades and removes', needs('namespaces', 'pacman', 'repo-add', 'bsdtar'), async (t) => {
  const { converge, apply, call, sh, refuses } = await machine(t, { family: 'Arch', setUp: REPOSITORIES });
  const { qa } = await apply({ qa: ['pkg.latest'] }, 'test=True');
  assert.equal(qa.result, null, qa.comment);
  assert.equal(await sh('find /var/lib/pacman -name "*.db"'), '');
  assert.deepEqual(
    await converge({
      qa: ['pkg.installed', { sources: [{ qa: 'salt://qa-1.0-1-any.pkg.tar.gz' }] }],
      qb: ['pkg.installed', { sysupgrade: false }],
      qv: ['pkg.installed', { resolve_capabilities: true }],
    }),
    { qa: { qa: added('1.0-1') }, qb: { qb: added('1.0-1'), qc: added('1.0-1') }, qv: { qd: added('1.0-1') } },
  );
  assert.deepEqual(await converge({ all: ['pkg.uptodate'], qb: ['pkg.purged'], qd: ['pkg.removed'] }), {
    all: { qa: { old: '1.0-1', new: '1.5-1' } },
    qb: { qb: { old: '1.0-1', new: '' }, qc: { old: '1.0-1', new: '' } },
    qd: { qd: { old: '1.0-1', new: '' } },
  });
  const { latest, up, down } = await apply({
    latest: ['pkg.latest', { name: 'qa' }],
    up: ['pkg.installed', { name: 'qa', version: '>=2' }],
    down: ['pkg.installed', { name: 'qa', version: '1.5*', fromrepo: 'core' }],
  });
  assert.deepEqual([latest.changes, up.changes.qa.new, down.changes.qa.new], [{}, '2.0-1', '1.5-1']);
  assert.deepEqual(await call('pkg.owner', '/opt/qa', '/etc'), { '/opt/qa': 'qa', '/etc': '' });
  assert.deepEqual(await call('pkg.file_list', 'qa'), { errors: [], files: ['/opt/', '/opt/qa'] });
  const { hold, all } = await apply({
    old: ['pkg.installed', { sources: [{ qa: 'salt://qa-1.0-1-any.pkg.tar.gz' }] }],
    hold: ['pkg.held', { name: 'qa' }],
    all: ['pkg.uptodate'],
  });
  assert.deepEqual([hold.changes.qa.changes.new, all.result, all.changes], ['hold', true, {}]);
  await refuses({
    nothing: ['pkg.installed', {}, /^error: target not found: nothing/],
    broken: ['pkg.installed', {}, /^:: unable to satisfy dependency 'nowhere'/],
    qa: ['pkg.installed', { version: '>=2' }, /held: qa/],
    extra: ['pkgrepo.absent', {}, /pacman.conf/],
  });
  const { qc } = await apply({ qa: ['pkg.unheld'], qc: ['pkg.installed'] });
  assert.deepEqual(qc.changes, { qa: { old: '1.0-1', new: '1.5-1' }, qc: added('1.0-1') });
});
