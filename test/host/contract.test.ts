import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { pipeline } from 'node:stream';
import { after, before, describe, test } from 'node:test';
import { localHost } from '../../src/dom0/host/local-host.ts';
import { HostError } from '../../src/engine/host/host.ts';
import { KEPT_OUTPUT_BYTES, MAX_OUTPUT_BYTES, MAX_READ_BYTES, PIECE_BYTES } from '../../src/engine/host/limits.ts';
import { connectAgent } from '../../src/worker/host/agent-host.ts';
import { channelTo, eventually, isAlive } from '../support/agent.ts';
import { needs } from '../support/needs.ts';
import { temporaryFolder } from '../support/qctl.ts';

const HOSTS = { local: async () => localHost(), agent: () => connectAgent(channelTo()) };
const failsWith =
  (code, message = /./) =>
  (error) =>
    error instanceof HostError && error.code === code && message.test(error.message);

for (const [kind, open] of Object.entries(HOSTS)) {
  describe(`the ${kind} host`, () => {
    let host;
    before(async () => (host = await open()));
    after(() => host.close());
    const sh = (script, options) => host.run(['sh', '-c', script], options);
    const said = async (script, options) => String((await sh(script, options)).stdout).trim();

    test('describes files, folders and links', async () => {
      const dir = temporaryFolder();
      await host.write(`${dir}/b`, Buffer.from('hello'), { mode: 0o4640 });
      await host.mkdir(`${dir}/c`, { mode: 0o777 });
      await host.symlink('b', `${dir}/a`);
      const listed = (await host.list(dir)).map(({ name, kind, mode, linkTarget }) => [name, kind, linkTarget ?? mode]);
      assert.deepEqual(listed, [
        ['a', 'link', 'b'],
        ['b', 'file', 0o4640],
        ['c', 'directory', 0o777],
      ]);
      assert.equal((await host.stat(`${dir}/a`, { follow: true })).size, 5);
      assert.equal(await host.stat(`${dir}/b/below`), undefined);
      assert.equal(String(await host.read(`${dir}/a`, { offset: 1, length: 3 })), 'ell');
      await host.symlink('c/not/yet', `${dir}/a`);
      assert.equal(await host.realpath(`${dir}/a/more`), `${dir}/c/not/yet/more`);
      await host.setAttributes(`${dir}/b`, { mtime: 1000 });
      await host.hardlink(`${dir}/b`, `${dir}/c/same`);
      await host.rename(`${dir}/c`, `${dir}/d`);
      assert.equal((await host.stat(`${dir}/d/same`)).mtime, 1000);
      await host.symlink(dir, `${dir}/d/out`);
      await host.remove(`${dir}/d/out/`);
      await host.symlink(dir, `${dir}/d/out`);
      await host.remove(`${dir}/d`);
      await host.remove(`${dir}/d`);
      assert.deepEqual(fs.readdirSync(dir), ['a', 'b']);
    });

    test('gives the whole of a file that is about to be read, or none of it', async () => {
      const dir = temporaryFolder();
      for (const size of [0, 5, PIECE_BYTES + 1]) {
        const bytes = randomBytes(size);
        await host.write(`${dir}/f`, bytes);
        const { content = bytes, ...info } = await host.stat(`${dir}/f`, { willRead: true });
        assert.deepEqual([info.size, content.equals(bytes)], [size, true]);
      }
      for (const path of [dir, '/dev/zero', '/proc/version', `${dir}/no`])
        assert.equal((await host.stat(path, { willRead: true }))?.content, undefined);
    });

    test('words its failures alike', async () => {
      const dir = temporaryFolder();
      await assert.rejects(
        host.read(`${dir}/no`),
        failsWith('ENOENT', /^cannot read .*no: No such file or directory$/),
      );
      await assert.rejects(host.write(`${dir}/no/f`, Buffer.from('')), failsWith('ENOENT'));
      await assert.rejects(host.mkdir(dir), failsWith('EEXIST'));
      await assert.rejects(
        host.run(['no-such-program'], { env: { PATH: '/bin' } }),
        failsWith('ENOENT', /no-such-program/),
      );
      await assert.rejects(host.run(['true'], { cwd: `${dir}/no` }), failsWith('ENOENT', /no folder/));
      await assert.rejects(host.run(['true'], { user: 'no-such-user' }), /no user 'no-such-user'/);
    });

    test('keeps names that are not UTF-8', async () => {
      const dir = temporaryFolder();
      await host.write(`${dir}/caf\udce9-é`, Buffer.from('x'));
      assert.deepEqual(fs.readdirSync(dir, 'buffer'), [Buffer.from('636166e92dc3a9', 'hex')]);
      assert.equal((await host.list(dir))[0].name, 'caf\udce9-é');
    });

    test('moves files of many pieces, and refuses to hold a huge one', async () => {
      const [dir, bytes] = [temporaryFolder(), randomBytes(PIECE_BYTES * 6 + 1)];
      await host.write(`${dir}/a`, bytes);
      await host.write(`${dir}/b`, fs.createReadStream(`${dir}/a`));
      await host.write(`${dir}/c`, { copyOf: `${dir}/b` });
      assert.ok(bytes.equals(await host.read(`${dir}/c`)));
      assert.equal(await host.hash(`${dir}/c`, 'sha256'), createHash('sha256').update(bytes).digest('hex'));
      fs.truncateSync(`${dir}/c`, MAX_READ_BYTES + 1);
      await assert.rejects(host.read(`${dir}/c`), failsWith('EFBIG'));
    });

    test('leaves the old file, and nothing else, when a write fails half way', async () => {
      const dir = temporaryFolder();
      fs.writeFileSync(`${dir}/f`, 'old');
      async function* breaking() {
        yield Buffer.from('new');
        throw new Error('broke off');
      }
      await assert.rejects(host.write(`${dir}/f`, breaking()), /broke off/i);
      assert.deepEqual([fs.readdirSync(dir), fs.readFileSync(`${dir}/f`, 'utf8')], [['f'], 'old']);
    });

    test('keeps the owner, the mode and the extended attributes of a file', needs('root'), async () => {
      const file = `${temporaryFolder()}/f`;
      const python = (code) => spawnSync('python3', ['-c', `import os, sys; f = sys.argv[1]; ${code}`, file]);
      await host.write(file, Buffer.from('old'), { uid: 12, gid: 34, mode: 0o2750 });
      const labelled = python('os.setxattr(f, "user.label", b"kept")').status === 0;
      await host.write(file, Buffer.from('new'));
      const { uid, gid, mode } = await host.stat(file);
      assert.deepEqual([uid, gid, mode], [12, 34, 0o2750]);
      if (labelled) assert.match(String(python('print(os.getxattr(f, "user.label"))').stdout), /kept/);
    });

    test('writes a file with several names in place', async () => {
      const dir = temporaryFolder();
      fs.writeFileSync(`${dir}/f`, 'old');
      fs.linkSync(`${dir}/f`, `${dir}/twin`);
      for (const bytes of [randomBytes(PIECE_BYTES * 2 + 1), Buffer.from('short')]) {
        await host.write(`${dir}/f`, bytes, { mode: 0o600 });
        assert.ok(bytes.equals(fs.readFileSync(`${dir}/twin`)));
      }
      assert.deepEqual([fs.readdirSync(dir), fs.statSync(`${dir}/twin`).mode & 0o777], [['f', 'twin'], 0o600]);
    });

    test('an edit keeps what was appended since the read, and refuses after any other change', async () => {
      const file = `${temporaryFolder()}/f`;
      const edit = (from, to) =>
        host.write(file, Buffer.from(to), { basedOn: from === null ? null : Buffer.from(from) });
      await assert.rejects(edit('', 'new'), failsWith('ESTALE'));
      await edit(null, 'one\n');
      await assert.rejects(edit(null, 'new'), failsWith('ESTALE', /another program is changing it/));
      await assert.rejects(edit('two\n', 'new'), failsWith('ESTALE'));
      await host.append(file, Buffer.from('added\n'));
      await edit('one\n', 'a longer one\n');
      assert.equal(fs.readFileSync(file, 'utf8'), 'a longer one\nadded\n');
      await edit('a longer one\n', '1\n');
      assert.equal(fs.readFileSync(file, 'utf8'), '1\nadded\n');
    });

    test('an edit is a rename, unless another process has the file open for writing', async () => {
      const file = `${temporaryFolder()}/f`;
      fs.writeFileSync(file, 'old\n');
      const reader = fs.openSync(file, 'r');
      await host.write(file, Buffer.from('next\n'), { basedOn: Buffer.from('old\n') });
      const writer = fs.openSync(file, 'a');
      await host.write(file, Buffer.from('last\n'), { basedOn: Buffer.from('next\n') });
      fs.writeSync(writer, 'later\n');
      assert.deepEqual([fs.readFileSync(reader, 'utf8'), fs.readFileSync(file, 'utf8')], ['old\n', 'last\nlater\n']);
      [reader, writer].forEach((descriptor) => fs.closeSync(descriptor));
    });

    test("removes a state's temporary folders when it ends, and those of a killed run", async () => {
      const parent = temporaryFolder();
      fs.mkdirSync(`${parent}/.qctl-99999999-old/half`, { recursive: true });
      const lasting = await host.temporaryFolder({ parent });
      await host.temporaryFolder({ parent, forState: true });
      await host.endState();
      assert.deepEqual(
        fs.readdirSync(parent).map((name) => `${parent}/${name}`),
        [lasting],
      );
    });

    test('runs commands with their input, folder, environment and umask', async () => {
      const cwd = temporaryFolder();
      await host.setEnvironment({ KEPT: 'kept', GONE: 'x' });
      const options = { cwd, stdin: 'in\n', umask: 0o027, env: { GONE: null, NEW: 'é' } };
      const ran = await sh('cat /dev/stdin; pwd; umask; echo $KEPT$GONE$NEW; echo err > /dev/stderr; exit 3', options);
      assert.deepEqual([ran.status, String(ran.stdout), String(ran.stderr)], [3, `in\n${cwd}\n0027\nkepté\n`, 'err\n']);
      assert.equal(await said('echo a; echo b >&2; echo c', { mergeStderr: true }), 'a\nb\nc');
      assert.equal(await said('echo "<$KEPT>"', { cleanEnv: true }), '<>');
      assert.equal((await sh('kill -9 $$')).status, -9);
      assert.equal((await sh('true', { stdin: Buffer.alloc(1 << 20) })).status, 0);
      assert.equal(await said('wc -c', { stdin: Buffer.alloc(1 << 20) }), '1048576');
      assert.equal(await host.which('/bin/sh'), '/bin/sh');
      assert.equal(await host.which('no-such-program'), undefined);
    });

    test('gives each command a session of its own', async () => {
      const [pid, , , , group, session] = (await said('cat /proc/$$/stat; true')).split(' ');
      assert.deepEqual([group, session], [pid, pid]);
    });

    test('serves other calls while a command runs', async () => {
      const dir = temporaryFolder();
      const lines = [];
      const waiting = sh(`echo waiting; until [ -e ${dir}/go ]; do sleep 0.01; done`, {
        onOutput: (line) => lines.push(line),
      });
      await eventually(() => lines.includes('waiting'));
      await host.write(`${dir}/go`, Buffer.from(''));
      assert.equal((await waiting).status, 0);
    });

    test('ends the whole process group at a timeout, even what ignores SIGTERM', async () => {
      const ran = await sh('(trap "" TERM; exec sleep 60) & echo $!; wait', { timeoutSeconds: 0.5 });
      assert.equal(ran.timedOut, true);
      await eventually(() => !isAlive(Number(ran.stdout)));
    });

    test('gives long output whole, or refuses it, unless it may be shortened', async () => {
      assert.equal((await sh(`head -c ${KEPT_OUTPUT_BYTES * 2} /dev/zero`)).stdout.length, KEPT_OUTPUT_BYTES * 2);
      const flood = `echo first; head -c ${MAX_OUTPUT_BYTES + PIECE_BYTES} /dev/zero; echo last`;
      await assert.rejects(sh(flood), /printed more than 64 MiB/);
      assert.equal((await sh(flood, { discardOutput: true })).status, 0);
      const { stdout } = await sh(flood, { mayShorten: true });
      assert.ok(stdout.length < KEPT_OUTPUT_BYTES + 100);
      assert.match(String(stdout).replaceAll('\0', ''), /^first\n\n\[qctl left out \d+ bytes.*\]\nlast\n$/);
    });

    test('runs as another user, with only the groups and home of that user', needs('root'), async () => {
      const { uid, gid, home, groups } = await host.user('nobody');
      assert.equal((await host.user(uid)).name, 'nobody');
      assert.deepEqual(groups, [(await host.group(gid)).name]);
      await host.setEnvironment({ XDG_RUNTIME_DIR: '/run/user/0' });
      const options = { user: 'nobody', cwd: '/' };
      assert.equal(
        await said('echo $(id -u) $(id -G) $HOME $USER $XDG_RUNTIME_DIR', options),
        `${uid} ${gid} ${home} nobody`,
      );
      assert.equal(await host.group('no-such-group'), undefined);
    });

    test('downloads through redirects and proxies, and keeps nothing of a broken download', async (t) => {
      const server = http.createServer((request, response) => {
        if (request.url === '/moved') response.writeHead(302, { location: '/file' }).end();
        else if (request.url === '/missing') response.writeHead(404).end();
        else if (request.url === '/short')
          response.writeHead(200, { 'content-length': 9 }).write('half', () => response.destroy());
        else response.end(`${request.url} ${request.headers.authorization ?? ''}`.trim());
      });
      t.after(() => server.close());
      await once(server.listen(0, '127.0.0.1'), 'listening');
      const [dir, address] = [temporaryFolder(), `127.0.0.1:${server.address().port}`];
      const fetched = (url, options) =>
        host.download(url, `${dir}/f`, options).then(() => fs.readFileSync(`${dir}/f`, 'utf8'));
      await assert.rejects(
        fetched(`http://me:secret@${address}/missing`),
        ({ message }) => /HTTP 404/.test(message) && !/secret/.test(message),
      );
      await assert.rejects(fetched(`http://${address}/short`), HostError);
      assert.deepEqual(fs.readdirSync(dir), []);
      assert.equal(await fetched(`http://${address}/moved`), '/file');
      assert.equal(await fetched(`http://a:b@${address}/file`), '/file Basic YTpi');
      assert.equal(await fetched('http://files.invalid/f', { proxy: address }), 'http://files.invalid/f');
    });

    test('checks the certificate of an https server, also through a proxy', needs('openssl'), async (t) => {
      const dir = temporaryFolder();
      const request =
        'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=files -keyout key -out cert';
      spawnSync('openssl', request.split(' '), { cwd: dir });
      const [key, cert] = ['key', 'cert'].map((name) => fs.readFileSync(`${dir}/${name}`));
      const server = https.createServer({ key, cert }, (_request, response) => response.end('safe'));
      const tunnel = http.createServer().on('connect', (_request, client) => {
        client.write('HTTP/1.1 200 OK\r\n\r\n');
        pipeline(client, net.connect(server.address().port, '127.0.0.1'), client, () => undefined);
      });
      t.after(() => [server, tunnel].forEach((each) => each.close()));
      await Promise.all([server, tunnel].map((each) => once(each.listen(0, '127.0.0.1'), 'listening')));
      const routes = [
        [`https://127.0.0.1:${server.address().port}/`],
        ['https://files.invalid/', `http://127.0.0.1:${tunnel.address().port}`],
      ];
      for (const [url, proxy] of routes) {
        await assert.rejects(host.download(url, `${dir}/f`, { proxy }), /certificate/);
        await host.download(url, `${dir}/f`, { proxy, verifyTls: false });
        assert.equal(fs.readFileSync(`${dir}/f`, 'utf8'), 'safe');
        fs.rmSync(`${dir}/f`);
      }
    });

    test('ends its commands and removes its temporary folders when closed', async () => {
      const other = await open();
      const folder = await other.temporaryFolder();
      assert.equal(fs.statSync(folder).mode & 0o777, 0o700);
      let pid;
      const running = other.run(['sh', '-c', 'sleep 60 & echo $!; wait'], { onOutput: (line) => (pid = Number(line)) });
      await eventually(() => pid);
      await Promise.allSettled([other.close(), running]);
      assert.equal(fs.existsSync(folder), false);
      await eventually(() => !isAlive(pid));
    });
  });
}
