import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needs } from '../support/needs.ts';
import { machine } from './machine.ts';

const programs = {
  crontab: `case $1 in -l) cat /srv/tab;; -) cat > /srv/tab;; esac`,
  lsmod: 'echo Module; ls /srv/modules',
  modprobe: `case $1 in --show-depends) ;; nothing) echo 'not found' >&2; exit 1;; *) cd /srv/modules; touch base $(echo $1 | tr - _);; esac`,
  rmmod: 'rm /srv/modules/$(echo $1 | tr - _)',
};

test('alternatives, locales, cron jobs and kernel modules', needs('namespaces', 'locale-gen'), async (t) => {
  const setUp = `mkdir /srv/modules; echo '@daily mine' > /srv/tab; : > /etc/locale.gen`;
  const { converge, sh, refuses } = await machine(t, { programs, setUp });
  const choice = (path, priority) => ['alternatives.install', { name: 'q', link: '/usr/bin/q', path, priority }];
  const made = await converge({
    high: choice('/bin/true', 20),
    low: choice('/bin/false', 10),
    q: ['alternatives.set', { path: '/bin/false' }],
    generated: ['locale.present', { name: 'nl_NL' }],
    nl_NL: ['locale.system'],
    backup: ['cron.present', { minute: 'random', identifier: 'job', comment: 'two\nlines' }],
    greet: ['cron.present', { special: '@reboot' }],
    'q-mod': ['kmod.present', { persist: true }],
  });
  assert.deepEqual(made['q-mod'], { q_mod: 'loaded', base: 'loaded' });
  assert.deepEqual(
    [made.q, made.nl_NL, made.backup],
    [{ path: '/bin/false' }, { locale: 'nl_NL' }, { root: 'backup' }],
  );
  await converge({
    q: ['alternatives.auto'],
    low: ['alternatives.remove', { name: 'q', path: '/bin/false' }],
    'backup --all': ['cron.present', { minute: 5, identifier: 'job', commented: true }],
    greet: ['cron.absent'],
    'q-mod': ['kmod.absent', { persist: true }],
  });
  assert.deepEqual(
    (await sh('cat /srv/tab /etc/modules-load.d/salt_managed.conf; readlink /etc/alternatives/q')).split('\n'),
    [
      '@daily mine',
      '# Lines below here are managed by Salt, do not edit',
      '# two',
      '# lines SALT_CRON_IDENTIFIER:job',
      '#DISABLED#5 * * * * backup --all',
      '#q-mod',
      '/bin/true',
    ],
  );
  await refuses({
    q: ['alternatives.set', { path: '/bin/sh' }, /doesn't exist/],
    'xx_XX.UTF-8': ['locale.present', {}, /not in .*SUPPORTED/],
    'two\nlines': ['cron.present', {}, /one line/],
    nothing: ['kmod.present', {}, /not found/],
  });
});
