import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { startInJail } from '../../src/dom0/job/jail.ts';
import { JAIL_MEMORY_BYTES } from '../../src/protocol/limits.ts';
import { needs } from '../support/needs.ts';
import { temporaryFolder } from '../support/qctl.ts';

/** Runs in the jail, on things that the test has set up. Each answer is 'ok' or an error's code. */
const PROBE = `
  const [fs, net, given] = [require('fs'), require('net'), JSON.parse(process.argv[1])];
  const attempt = (act) => { try { act(); return 'ok'; } catch (error) { return error.code ?? error.name; } };
  const connect = (to) => new Promise((resolve) => {
    const socket = net.connect(to, () => resolve('ok', socket.destroy())).on('error', (error) => resolve(error.code));
  });
  Promise.all(given.servers.map(connect)).then((servers) => console.log(JSON.stringify({
    servers,
    read: attempt(() => fs.readFileSync(given.file)),
    signal: attempt(() => process.kill(given.pid, 0)),
    folders: ['/run', '/sys', '/dev', '/proc', '/etc', '/srv'].filter(fs.existsSync),
    interfaces: Object.keys(require('os').networkInterfaces()),
    uid: process.getuid(),
    write: attempt(() => fs.writeFileSync('/new', '')),
    becomeRoot: attempt(() => process.setuid(0)),
    allocate: attempt(() => Buffer.alloc(given.bytes)),
  })));`;

async function listen(t, address) {
  const server = net.createServer((socket) => socket.destroy()).listen(address);
  t.after(() => server.close());
  await once(server, 'listening');
  const reachable = 'port' in address ? { ...address, port: server.address().port } : address;
  await once(net.connect(reachable).resume(), 'close');
  return reachable;
}

test("the network and dom0's files, sockets and processes are out of reach", needs('namespaces'), async (t) => {
  const folder = temporaryFolder();
  const [file, socket] = [path.join(folder, 'pillar.sls'), path.join(folder, 'qubesd.sock')];
  fs.writeFileSync(file, 'a: 1');
  const addresses = [{ host: '127.0.0.1', port: 0 }, { path: socket }, { path: `\0${socket}` }];
  const servers = await Promise.all(addresses.map((address) => listen(t, address)));
  for (const open of [folder, file, socket]) fs.chmodSync(open, 0o777);

  const given = { servers, file, pid: process.pid, bytes: JAIL_MEMORY_BYTES };
  const jail = await startInJail(PROBE, JSON.stringify(given));
  assert.deepEqual(JSON.parse(await text(jail.stdout)), {
    servers: ['ENETUNREACH', 'ENOENT', 'ECONNREFUSED'],
    read: 'ENOENT',
    signal: 'ESRCH',
    folders: [],
    interfaces: [],
    uid: 65534,
    write: 'EROFS',
    becomeRoot: 'EPERM',
    allocate: 'RangeError',
  });
  await jail.end();
});

const descendants = (pid) =>
  fs
    .readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name) && statusOf(name).includes(`\nPPid:\t${pid}\n`))
    .flatMap((child) => [child, ...descendants(child)]);

function statusOf(pid) {
  try {
    return fs.readFileSync(`/proc/${pid}/status`, 'utf8');
  } catch {
    return '';
  }
}

test('a jailed program has no privilege, and its children end with the jail', needs('namespaces'), async () => {
  const child = `require('child_process').spawn(process.execPath, ['-e', 'console.log(1); setInterval(Date, 1e3)'],
    { detached: true, stdio: 'inherit' })`;
  const jail = await startInJail(child);
  await once(jail.stdout, 'readable');
  const jailed = descendants(process.pid).filter((pid) => statusOf(pid).includes('Uid:\t65534'));
  assert.equal(jailed.length, 2);
  for (const pid of jailed) assert.match(statusOf(pid), /CapPrm:\t0+\nCapEff:\t0+\n[^]*NoNewPrivs:\t1/);
  await jail.end();
  while (jailed.some((pid) => /State:\t[RS]/.test(statusOf(pid)))) await new Promise(setImmediate);
});

/** Runs in a mount namespace of its own, whose mounts are shared as dom0's are. */
const UNMOUNTING = `
  import { execFileSync } from 'node:child_process';
  import { once } from 'node:events';
  import fs from 'node:fs';
  const [module, folder] = process.argv.slice(1);
  execFileSync('mount', ['--make-rshared', '/']);
  execFileSync('mount', ['-t', 'tmpfs', 'disk', folder]);
  const jail = await (await import(module)).startInJail('console.log(1); process.stdin.resume()');
  await once(jail.stdout, 'data');
  const pid = fs.readFileSync('/proc/thread-self/children', 'utf8').trim().split(' ').at(-1);
  const isHeld = () => fs.readFileSync('/proc/' + pid + '/mountinfo', 'utf8').includes(folder);
  const before = isHeld();
  execFileSync('umount', [folder]);
  console.log(before, isHeld());
  await jail.end();`;

test('a jail lets go of what dom0 unmounts', needs('namespaces'), () => {
  const node = [process.execPath, '--import=tsx', '--input-type=module', '-e', UNMOUNTING];
  const given = [new URL('../../src/dom0/job/jail.ts', import.meta.url).href, temporaryFolder()];
  assert.equal(execFileSync('unshare', ['--mount', ...node, ...given], { encoding: 'utf8' }), 'true false\n');
});
