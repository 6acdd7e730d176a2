import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { test } from 'node:test';
import { allChanges, verdicts, workbench } from './apply.ts';

const BODY = 'release one\n';
const HASH = createHash('sha256').update(BODY).digest('hex');
const PAGES = { '/app': BODY, '/SUMS': `${'0'.repeat(64)}  other\n${HASH} *app\n` };

/** A loopback server, which answers the same way when it is used as a proxy. */
async function serve(t) {
  const requests = [];
  const server = http.createServer((request, response) => {
    requests.push(request);
    const page = PAGES[new URL(request.url, 'http://127.0.0.1').pathname];
    response.writeHead(page ? 200 : 404).end(page);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  const { port } = server.address();
  return { port, url: `http://127.0.0.1:${port}`, requests };
}

test('a download is checked against its hash, and not repeated once the file matches', async (t) => {
  const { url, requests } = await serve(t);
  const { out, apply, read } = workbench({ 'out/wrong': 'precious' });
  const byHash = ['file.managed', 'by-hash', { source: `${url}/app`, source_hash: `sha256=${HASH}` }];
  const results = await apply([
    byHash,
    ['file.managed', 'by-list', { source: [`${url}/gone`, `${url}/app`], source_hash: `${url}/SUMS` }],
    ['file.managed', 'unchecked', { source: `${url}/app`, skip_verify: true }],
    ['file.managed', 'no-hash', { source: `${url}/app` }],
    ['file.managed', 'wrong', { source: `${url}/app`, source_hash: 'f'.repeat(64) }],
  ]);
  assert.deepEqual(verdicts(results), [true, true, true, false, false]);
  assert.deepEqual(
    ['by-hash', 'by-list', 'unchecked', 'wrong'].map((name) => read(name)),
    [BODY, BODY, BODY, 'precious'],
  );
  assert.equal(fs.existsSync(out('no-hash')), false);
  assert.match(results[4].comment, /does not match actual checksum/);

  requests.length = 0;
  assert.deepEqual(allChanges(await apply([byHash])), []);
  assert.equal(requests.length, 0);
});

test('the proxy of the settings or the pillar is used, unless no_proxy names the host', async (t) => {
  const [origin, proxy] = [await serve(t), await serve(t)];
  const state = ['file.managed', 'f', { source: `${origin.url}/app`, skip_verify: true }];
  const settings = `proxy_host: 127.0.0.1\nproxy_port: ${proxy.port}\nproxy_username: me\nproxy_password: p@ss\n`;
  await workbench({ 'etc/salt/minion.d/proxy.conf': settings }).apply([state]);
  assert.equal(proxy.requests[0].headers['proxy-authorization'], `Basic ${btoa('me:p@ss')}`);
  const pillar = { proxy_host: '127.0.0.1', proxy_port: proxy.port };
  await workbench().apply([state], `pillar=${JSON.stringify(pillar)}`);
  assert.deepEqual([proxy.requests.length, origin.requests.length], [2, 0]);
  await workbench().apply([state], `pillar=${JSON.stringify({ ...pillar, no_proxy: ['127.0.0.1'] })}`);
  assert.deepEqual([proxy.requests.length, origin.requests.length], [2, 1]);
});

test('a failed download in a template names the updates proxy, and no password', async (t) => {
  const { url } = await serve(t);
  const state = ['file.managed', 'f', { source: `${url.replace('//', '//me:hunter2@')}/gone`, skip_verify: true }];
  const [{ result, comment }] = await workbench().apply([state], 'pillar={"qubes": {"type": "template"}}');
  assert.equal(result, false);
  assert.match(comment, /404[^]*updates proxy[^]*proxy_host/);
  assert.doesNotMatch(comment, /hunter2/);
});

test('cp.cache_file and cp.get_url check a download against source_hash', async (t) => {
  const { url } = await serve(t);
  const { out, apply, read } = workbench();
  const call = (fn, source_hash, more) => ['module.run', '', { name: fn, path: `${url}/app`, source_hash, ...more }];
  const results = await apply([
    call('cp.cache_file', `${url}/SUMS`),
    call('cp.cache_file', 'f'.repeat(64)),
    call('cp.get_url', HASH, { dest: out('good') }),
    call('cp.get_url', 'f'.repeat(64), { dest: out('bad') }),
  ]);
  assert.deepEqual(
    [verdicts(results), read('good'), fs.existsSync(out('bad'))],
    [[true, false, true, false], BODY, false],
  );
});
