import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needs } from '../support/needs.ts';
import { machine } from './machine.ts';

// The sandbox shares its kernel, so whatever would change that has a stand-in.
const programs = {
  crontab: `case $1 in -l) cat /srv/tab;; -) cat > /srv/tab;; esac`,
  sysctl: `case $1 in -n) cat /srv/kernel/$2;; -w) test -e "/srv/kernel/\${2%%=*}" && echo "\${2#*=}" > "/srv/kernel/\${2%%=*}" || echo unknown key >&2;; esac`,
  swapon: `case $1 in --show*) cat /srv/swaps;; *) echo "$1 file 4096 0 -2" >> /srv/swaps;; esac`,
  setsebool: `echo "$2 ($3  ,  $3)  Allow it" > /srv/boolean`,
  semanage: `case $2 in --list) cat /srv/$1;; --delete) : > /srv/$1;;
    *) case $1 in port) echo "$4    $6    $7, 1";; *) echo "$7    all files    system_u:object_r:$6:s0 ";; esac > /srv/$1;; esac`,
  restorecon: `case "$*" in *-n*/srv/tab) test -e /srv/labelled || echo 'Would relabel /srv/tab from u:r:a_t:s0 to u:r:b_t:s0';; *-F*/srv/tab) touch /srv/labelled;; esac`,
};
const setUp = `mkdir /srv/kernel /srv/data; echo 60 > /srv/kernel/vm.swappiness; echo '@daily mine' > /srv/tab
echo 'allow (off  ,  off)  Allow it' > /srv/boolean; touch /srv/swaps /srv/fcontext /srv/port
echo '# mine' > /etc/fstab; ln -sf /usr/share/zoneinfo/UTC /etc/localtime; rm -f /etc/adjtime`;
const files = {
  'srv/salt/answers': '\ufeff# mine\r\nqa qa/name string {{ word }} \\\r\n  words\r\nqa qa/pin password 97531864',
  'srv/salt/tab': '@hourly {{ word }}',
};
const scratch = (opts) => ['mount.mounted', { name: '/mnt/a b/', device: 'tmpfs', fstype: 'tmpfs', mkmnt: true, opts }];
const rule = { name: '/srv/www(/.*)?', sel_type: 'web_t' };

test('kernel parameters, mounts, the time zone, debconf, SELinux and crontabs', needs('namespaces'), async (t) => {
  const { converge, sh, refuses } = await machine(t, { programs, setUp, files });
  const templated = { template: 'jinja', context: { word: 'two' } };
  const made = await converge({
    'vm.swappiness': ['sysctl.present', { value: 10 }],
    scratch: scratch('size=1m,noexec,mode=0700'),
    '/mnt/bound': ['mount.mounted', { device: '/srv/data', fstype: 'none', mkmnt: true, opts: ['bind', 'ro'] }],
    '/swap': ['mount.swap'],
    'Asia/Tokyo': ['timezone.system'],
    qb: ['debconf.set', { data: { 'qb/on': { type: 'boolean', value: true } } }],
    answers: ['debconf.set_file', { source: 'salt://answers', ...templated }],
    allow: ['selinux.boolean', { value: true, persist: true }],
    rule: ['selinux.fcontext_policy_present', rule],
    '/srv/tab': ['selinux.fcontext_policy_applied'],
    'tcp/8080': ['selinux.port_policy_present', { sel_type: 'web_port_t' }],
    job: ['cron.present', { special: '@reboot' }],
    MAILTO: ['cron.env_present'],
  });
  assert.deepEqual(made['vm.swappiness'], { 'vm.swappiness': 10 });
  assert.deepEqual(made.scratch, { mount: true, persist: 'new' });
  assert.deepEqual(made.answers, { 'qa/name': 'two words', 'qa/pin': '(password hidden)' });
  assert.deepEqual(made['/srv/tab'], { '/srv/tab': { old: { sel_type: 'a_t' }, new: { sel_type: 'b_t' } } });
  assert.match(await sh('date +%Z; cat /srv/tab'), /^JST\n@daily mine\n# Lines.*\nMAILTO=""\n#.*\n@reboot job$/);

  const { scratch: remounted } = await converge({
    scratch: scratch('size=2m,mode=0700'),
    '/mnt/bound': ['mount.unmounted', { device: '/srv/data', persist: true }],
    rule: ['selinux.fcontext_policy_absent', rule],
    'tcp/8080': ['selinux.port_policy_absent'],
    MAILTO: ['cron.env_absent'],
    'salt://tab': ['cron.file', templated],
  });
  assert.deepEqual(remounted, { umount: 'Forced remount because options (exec,size=2m) changed', persist: 'update' });

  await refuses({
    'no.such': ['sysctl.present', { value: 1 }, /unknown key/],
    'vm.swappiness': ['sysctl.present', { value: '1\nkernel.x = 1' }, /one line/],
    '/mnt/bad': ['mount.mounted', { device: '/dev/nothing', fstype: 'ext4', mkmnt: true }, /mount failed/],
    '/mnt/missing': ['mount.mounted', { device: 'tmpfs', fstype: 'tmpfs' }, /mkmnt/],
    'Asia/Tokio': ['timezone.system', {}, /Can't find/],
    qb: ['debconf.set', { data: { 'qb/on': true } }, /type and a value/],
    deny: ['selinux.boolean', { value: 'off' }, /not available/],
    printer: ['host.present', { ip: '192.0.2' }, /Invalid IP/],
  });
  assert.deepEqual((await sh('cat /etc/fstab /srv/tab; grep = /etc/sysctl.d/99-salt.conf')).split('\n'), [
    '# mine',
    'tmpfs\t\t/mnt/a\\040b\ttmpfs\tsize=2m,mode=0700\t0 0',
    '/swap\t\tnone\tswap\tdefaults\t0 0',
    '@hourly two',
    'vm.swappiness = 10',
  ]);
});
