import assert from 'node:assert/strict';
import { test } from 'node:test';
import { offline } from '../support/fleet.ts';
import { needs } from '../support/needs.ts';
import { inRunOrder } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';
import { examplesOf, inBase } from './examples.ts';

/** It marks each machine in which it is loaded. */
const MARK = "open('/var/tmp/loaded-here', 'w').close()\n";

test(
  "a qube's Python runs in that qube alone, and is told nothing that its worker lacks",
  needs('namespaces'),
  async (t) => {
    const box = await sandbox(t, {
      fleet: { qubes: { work: offline(), other: offline() } },
      files: {
        ...examplesOf('python.md', 'srv/salt'),
        ...inBase({
          '_grains/who.py': "import os\ndef who(): return {'who': f'{os.uname().nodename}-{os.getuid()}'}",
          '_modules/pry.py': `${MARK}
def attempt(name, *args):
    try: return __salt__[name](*args)
    except Exception as error: return str(error)
def everything():
    return [dict(__pillar__), dict(__opts__), attempt('pillar.items'), attempt('qvm.prefs', 'other'),
            attempt('cp.get_file_str', 'salt://../pillar/site.sls'), attempt('cp.get_file_str', '/srv/pillar/site.sls')]`,
          '_tops/base/s.top': "base: {work: [{{ salt['pry.attempt']('test.echo', 's') }}]}",
          's.sls': `#!py\n${MARK}
def run():
    return {'/home/user/kernel': {'stamp.written': [{'prefix': f"{grains['who']} {pillar['own']} "}]}}`,
        }),
        'srv/pillar/_tops/base/site.top': "base: {'*': [site]}",
        'srv/pillar/site.sls': `#!py
import os
def run(): return {'own': 'for-other' if grains['id'] == 'other' else 'from-' + os.uname().nodename}`,
      },
    });
    const inWork = (...args) => box.json('--skip-dom0', '--targets=work', ...args);
    const outcome = async (isolation, ...names) => {
      const { value, all } = await inWork(`--isolation=${isolation}`, 'state.apply', ...names);
      assert.ok(!Array.isArray(value.work), all);
      return inRunOrder(value.work).map(({ result, changes }) => [result, Object.keys(changes).length > 0]);
    };
    assert.equal((await box.run('lint', '--targets=work', 's')).exitCode, 0);
    assert.deepEqual(box.started(), []);
    await box.call('admin.vm.Start', 'work');
    // A qube sees what the machine has there.
    await box.sh('work', 'ls /var/tmp > /run/before');
    assert.deepEqual(await outcome('dispvm', 's'), [[true, true]]);
    assert.deepEqual(await outcome('jail'), [[true, false]]);

    const pried = await inWork('--isolation=jail', 'pry.everything');
    assert.match(pried.stdout, /from-dom0[^]*'qvm\.prefs' is not available/);
    assert.doesNotMatch(pried.stdout, /for-other|pillar_roots/);
    const left =
      'cat /home/user/kernel; ls /var/tmp | grep -vxFf /run/before; grep -l "qctl_importe[r]" /proc/[0-9]*/cmdline';
    assert.equal((await box.sh('work', left)).stdout, 'work-0 from-dom0 Linux\nloaded-here');
    assert.equal((await box.sh('dom0', 'test -e /var/tmp/loaded-here')).exitCode, 1);
  },
);
