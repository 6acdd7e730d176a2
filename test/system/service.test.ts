import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needs } from '../support/needs.ts';
import { machine } from './machine.ts';

test('where systemd is not running, unit files still change', needs('namespaces', 'systemctl'), async (t) => {
  const unit = String.raw`[Service]\nExecStart=/bin/true\n[Install]\nWantedBy=multi-user.target\n`;
  const setUp = `for name in qa qb; do printf '${unit}' > /usr/lib/systemd/system/$name.service; done`;
  const { converge, apply, refuses } = await machine(t, { setUp });
  assert.deepEqual(await converge({ qa: ['service.enabled'], qb: ['service.masked'] }), {
    qa: { qa: true },
    qb: { masked: { old: false, new: true } },
  });
  await refuses({ qb: ['service.enabled', {}, /masked/], nothing: ['service.enabled', {}, /not available/] });
  await converge({ qa: ['service.disabled'], qb: ['service.unmasked'] });
  assert.match((await apply({ qa: ['service.running'] })).qa.comment, /OFFLINE/);
});

const SYSTEMCTL = `for unit; do :; done; cd /srv
case $1 in
  is-system-running) echo running;;
  show) case $2 in *Reload) [ -e stale ] && echo NeedDaemonReload=yes;; esac;;
  is-active) [ -e $unit.on ];;
  is-enabled) [ -e $unit.boot ] && echo enabled || { echo disabled; exit 1; };;
  *) echo "$*" >> calls
    case "$*" in
      'start bad'*) echo 'Job for bad.service failed' >&2; exit 1;;
      'start brief'*) ;;
      start*) touch $unit.on;; stop*) rm $unit.on;; enable*) touch $unit.boot;; daemon-reload) rm stale;;
    esac;;
esac`;

test('services start, stop, and restart or reload on a watched change', needs('namespaces'), async (t) => {
  const { converge, apply, sh, refuses } = await machine(t, { programs: { systemctl: SYSTEMCTL } });
  const started = await converge({ qa: ['service.running', { enable: true }], 'qb.socket': ['service.running'] });
  assert.deepEqual(started, { qa: { qa: true }, 'qb.socket': { 'qb.socket': true } });
  const watch = [{ file: '/srv/stale' }];
  await apply({
    '/srv/stale': ['file.managed', { contents: 'x' }],
    qa: ['service.running', { watch }],
    'qb.socket': ['service.running', { watch, reload: true }],
  });
  assert.deepEqual(await converge({ qa: ['service.dead'] }), { qa: { qa: false } });
  assert.equal(
    await sh('paste -sd, /srv/calls'),
    'start qa.service,enable qa.service,start qb.socket,daemon-reload,restart qa.service,reload qb.socket,stop qa.service',
  );
  await refuses({ bad: ['service.running', {}, /Job for bad/], brief: ['service.running', {}, /failed to start/] });
});
