import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { needs } from '../support/needs.ts';
import { qctl, temporaryFolder, writeFiles } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';

const open = (t, qubes = {}) => sandbox(t, { fleet: { form: 'namespaces', qubes } });

async function output(box, qube, script) {
  const { stdout, stderr } = await box.sh(qube, script);
  assert.equal(stderr, '');
  return stdout;
}

test('each class of qube keeps what it keeps on Qubes', needs('namespaces'), async (t) => {
  const box = await open(t, { work: { running: true }, named: { class: 'DispVM' } });
  const found = (qube) => output(box, qube, 'find /etc /home /usr/local -name "mark-*" | sort | xargs');
  await output(box, 'debian-12', 'useradd mark && touch /etc/mark-template /etc/skel/mark-skel /home/mark-own');
  assert.equal(await found('work'), '');
  await output(box, 'work', 'touch /etc/mark-lost /usr/local/mark-kept');
  await box.call('admin.vm.Shutdown', 'work', 'wait');
  assert.equal(await found('work'), '/etc/mark-template /etc/skel/mark-skel /usr/local/mark-kept');

  await output(box, 'default-dvm', 'touch /home/mark-dvm');
  await output(box, 'named', 'touch /home/mark-lost');
  assert.equal(await found('named'), '/etc/mark-template /etc/skel/mark-skel /home/mark-dvm /home/user/mark-skel');

  await output(box, 'dom0', 'qvm-clone debian-12 copy && touch /etc/mark-dom0');
  await output(box, 'debian-12', 'rm /etc/mark-template');
  assert.equal(await found('copy'), '/etc/mark-template /etc/skel/mark-skel /home/mark-own');
  assert.equal(
    await output(box, 'copy', `ls -A /srv /tmp | xargs; ls -d /etc/salt '${box.dir}' 2>&- || true`),
    '/srv: /tmp:',
  );
  assert.deepEqual(['/etc/mark-template', '/etc/mark-dom0'].filter(fs.existsSync), []);
});

test('bind-dirs and rc.local take effect at boot', needs('namespaces'), async (t) => {
  const box = await open(t, { work: { properties: { netvm: '' } } });
  await output(
    box,
    'work',
    `cd /rw/config; mkdir qubes-bind-dirs.d; echo 'binds+=(/var/kept)' >qubes-bind-dirs.d/a.conf
    printf '#!/bin/sh\necho ran >/run/mark' >rc.local; chmod +x rc.local`,
  );
  await output(box, 'debian-12', 'mkdir /var/kept');
  await output(box, 'work', 'echo kept >/var/kept/mark');
  assert.equal(
    await output(box, 'work', '/etc/qubes-rpc/qubes.WaitForRunningSystem; cat /var/kept/mark /run/mark'),
    'kept\nran',
  );
});

test('only a netvm gives a network, and a template has the updates proxy', needs('namespaces'), async (t) => {
  const server = createServer((_, response) => response.end('reached')).listen(0, '127.0.0.1');
  t.after(() => server.close());
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}/`;
  const box = await open(t, { work: { running: true } });
  const get = async (qube, target) => {
    const script = `http.get(${JSON.stringify(target)}, (r) => r.pipe(process.stdout)).on('error', () => console.log('no'))`;
    return (await box.exec(qube, ['node', '-e', script])).stdout;
  };
  assert.deepEqual(await Promise.all(['work', 'dom0', 'debian-12'].map((qube) => get(qube, url))), [
    'reached',
    'no',
    'no',
  ]);
  assert.equal(await get('debian-12', { host: '127.0.0.1', port: 8082, path: url }), 'reached');
  await box.call('admin.vm.property.Set', 'work', 'netvm', '');
  assert.equal(await get('work', url), 'no');
});

test("the updates proxy logs in to the machine's own, whatever the password", needs('namespaces'), async (t) => {
  const proxy = createServer(({ headers }, response) => response.end(headers['proxy-authorization']));
  t.after(() => proxy.close());
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const { port } = proxy.address();
  const box = `${temporaryFolder()}/box`;
  const env = { http_proxy: `http://me:50%off@127.0.0.1:${port}`, no_proxy: '', NO_PROXY: '' };
  fs.writeFileSync(`${box}.yaml`, 'node: true');
  await qctl(['sandbox', 'create', box, '--fleet', `${box}.yaml`], { env });
  t.after(() => qctl(['sandbox', 'destroy', box]));
  const request = { host: '127.0.0.1', port: 8082, path: `http://127.0.0.2:${port}/` };
  const script = `http.get(${JSON.stringify(request)}, (r) => r.pipe(process.stdout))`;
  const { stdout } = await qctl(['sandbox', 'exec', box, 'debian-12', 'node', '-e', script], { env });
  assert.equal(stdout, `Basic ${btoa('me:50%off')}`);
});

test('a link in a private volume is never followed on the machine', needs('namespaces'), async (t) => {
  const [box, outside] = [await open(t), temporaryFolder()];
  await output(box, 'default-mgmt-dvm', 'rmdir /usr/local/share; ln -s /opt/nowhere /usr/local/share');
  await output(box, 'default-mgmt-dvm', `mv /rw/usrlocal /rw/old; ln -s '${outside}' /rw/usrlocal`);
  assert.match((await box.sh('default-mgmt-dvm', 'true')).stderr, /\/rw\/usrlocal in default-mgmt-dvm is a link/);
  assert.deepEqual(fs.readdirSync(outside), []);
});

test("dom0 sees the machine's files as they are now", needs('namespaces'), async (t) => {
  const [box, folder] = [await open(t), temporaryFolder()];
  const read = async () => (await box.sh('dom0', 'cat a b', { cwd: folder })).stdout;
  writeFiles(folder, { a: '1' });
  assert.equal(await read(), '1');
  fs.rmSync(`${folder}/a`);
  writeFiles(folder, { a: '2', b: '3' });
  assert.equal(await read(), '23');
});

test('qrexec-client has the streams and exit codes of the real one', needs('namespaces'), async (t) => {
  const box = await open(t, { work: { running: true, properties: { netvm: '' } } });
  const script = String.raw`
    call() { qrexec-client -d "$@"; echo "=$?"; }
    printf 'id -un; pwd; exec cat\ndata\n' | call work 'DEFAULT:QUBESRPC qubes.VMShell+ dom0'
    exec </dev/null
    call work 'root:QUBESRPC qubes.VMExec+echo+a-20b+--c dom0'
    call work -t 'root:printf "\033x"; exit 7'
    call work 'root:QUBESRPC no.Such+ dom0'
    call sys-net root:true 2>/dev/null
    mkfifo /run/said
    qrexec-client -d work 'root:echo $$ >/run/pid; echo up; sleep 600' >/run/said &
    { read -r up; kill -9 $!; cat; } </run/said
    call work 'root:kill -0 $(cat /run/pid)'
    call work 'root:echo up; sleep 600' | { read -r up; qvm-pause work; qvm-kill work; cat; }`;
  const lines = ['user', '/home/user', 'data', '=0', 'a b -c', '=0', '_x=7', '=127', '=125', '=0', '=255'];
  assert.deepEqual((await box.sh('dom0', script)).stdout.split('\n'), lines);
});
