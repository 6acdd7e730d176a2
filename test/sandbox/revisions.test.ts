import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { linesOf } from '../../src/qubesd/qubes.ts';
import { findSandbox } from '../../src/sandbox/layout.ts';
import { needs } from '../support/needs.ts';
import { sandbox } from '../support/sandbox.ts';

const T = 'debian-12';

for (const [form, options] of [
  ['folders', {}],
  ['namespaces', needs('namespaces')],
]) {
  test(`in ${form}, each stop makes a revision, the oldest go, and a revert restores one`, options, async (t) => {
    const box = await sandbox(t, { fleet: { form, qubes: { other: { class: 'TemplateVM' } } } });
    const revisions = async (volume, qube = T) =>
      linesOf(await box.call('admin.vm.volume.ListSnapshots', qube, volume));
    const files = '"$QCTL_FOLDER_ROOT/etc/mark" "$QCTL_FOLDER_ROOT/home/user/mark"';
    /** Gives what the two volumes held. */
    const mark = async (text) => (await box.sh(T, `cat ${files}; echo ${text} | tee ${files} >/dev/null`)).stdout;
    const revert = (volume, id) => box.call('admin.vm.volume.Revert', T, volume, id);
    const stored = JSON.parse(fs.readFileSync(findSandbox(box.dir).own('state.json'), 'utf8'));
    assert.equal(new Map(stored.qubes.entries).get(T).revisions, undefined, 'as in a sandbox from before revisions');

    await mark('one');
    const [first] = await revisions('root');
    await box.call('admin.vm.volume.Set.revisions_to_keep', T, 'private', '3');
    await mark('two');
    const [[root, ...more], kept] = [await revisions('root'), await revisions('private')];
    assert.deepEqual([more, kept.length], [[], 2]);
    await assert.rejects(revert('root', first), { kind: 'EmptyReply' });
    await revert('root', root);
    await revert('private', kept[1]);
    assert.deepEqual(await revisions('root'), [root]);
    assert.equal(await mark('three'), 'one\none');

    await box.call('admin.vm.volume.Set.revisions_to_keep', T, 'private', '0');
    assert.equal((await revisions('private')).length, 3);
    await box.call('admin.vm.Start', T);
    await assert.rejects(revert('root', (await revisions('root'))[0]), { kind: 'StoragePoolException' });
    await box.call('admin.vm.Kill', T);
    assert.deepEqual(await revisions('private'), []);

    await box.call('admin.vm.volume.CloneTo', T, 'root', await box.call('admin.vm.volume.CloneFrom', 'other', 'root'));
    await revert('root', (await revisions('root'))[0]);
    assert.equal(await mark('four'), 'three\nthree');
    assert.deepEqual(await revisions('root', 'sys-net'), []);
  });
}
