import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, test } from 'node:test';
import { execaSync } from 'execa';
import { toDict, toPlain } from '../../src/base/python/data.ts';
import { Settings } from '../../src/base/settings/settings.ts';
import { sourceOf } from '../../src/base/source.ts';
import { localHost } from '../../src/dom0/host/local-host.ts';
import { decryptListedKeys } from '../../src/dom0/pillar/decrypt.ts';
import { callFunction } from '../../src/engine/context/call.ts';
import { renderData } from '../../src/engine/sls/render.ts';
import { temporaryFolder, tree } from '../support/qctl.ts';
import { contextWith, runStates } from '../support/run-states.ts';

// A gpg-agent ends when its home is removed.
const folder = temporaryFolder();
const gnupghome = `${folder}/own`;
const host = localHost();
after(() => host.close());

fs.mkdirSync(gnupghome, { mode: 0o700 });
const gpg = (args, input) =>
  execaSync('gpg', ['--homedir', gnupghome, '--batch', '--armor', ...args], { input }).stdout;
for (const name of ['one', 'two'])
  gpg(['--passphrase', '', '--quick-generate-key', `${name}@a.test`, 'future-default']);
const encrypted = (text) => gpg(['--encrypt', '--recipient', 'one@a.test'], text);

const context = await contextWith({ host });
const call = async (fn, keywords) =>
  toPlain(await callFunction(context, { fn, args: [], keywords: toDict({ gnupghome, ...keywords }) }));
const inDom0 = (settings) =>
  contextWith({ host, dom0: { host }, settings: new Settings(toDict({ gpg_keydir: gnupghome, ...settings })) });

test('gpg.present takes only the named key from a source, and gpg.absent removes it', async () => {
  const [{ keyid, fingerprint }] = await call('gpg.list_keys');
  fs.writeFileSync(`${folder}/both.asc`, gpg(['--export']));
  const where = `gnupghome: ${folder}/new, keyring: ${folder}/ring.gpg`;
  const apply = async (state, parts) => (await runStates(`k: {${state}, ${where}]}`, parts)).byId.k;
  const present = `gpg: [present, keys: '${keyid}', skip_keyserver: True, source: [/nowhere, ${folder}/both.asc], trust: fully`;

  assert.equal((await apply(present, { test: true })).result, null);
  assert.ok(!fs.existsSync(`${folder}/new`));
  assert.deepEqual((await apply(present)).changes, { [keyid]: { added: true, trust: 'fully' } });
  assert.deepEqual((await apply(present)).changes, {});
  assert.equal((await call('gpg.list_keys', { keyring: `${folder}/ring.gpg` })).length, 1);
  assert.match((await apply(present.replace(keyid, 'ABCD0123'))).comment, /does not hold the key/);

  const absent = `gpg: [absent, keys: '${fingerprint}', keyring_absent_if_empty: True`;
  assert.deepEqual((await apply(absent)).changes, { deleted: [fingerprint], removed: `${folder}/ring.gpg` });
  assert.deepEqual((await apply(absent)).changes, {});
});

test('what is signed is verified, and what is encrypted is decrypted', async () => {
  const signed = await call('gpg.sign', { text: 'words', keyid: 'two@a.test' });
  assert.equal((await call('gpg.verify', { text: signed })).username, 'two@a.test');
  assert.equal((await call('gpg.verify', { text: signed.replace('words', 'wards') })).res, false);
  const text = await call('gpg.encrypt', { text: 'for one', recipients: 'one@a.test', bare: true });
  assert.deepEqual(await call('gpg.decrypt', { text }), { res: true, comment: 'for one' });
});

test('the gpg renderer decrypts in dom0 alone, and makes a secret of what it finds', async () => {
  const message = encrypted('tangerine-42\n');
  const source = sourceOf(`#!yaml|gpg\nplain: text\nlist: [${JSON.stringify(`is ${message}`)}]`, 'p.sls');
  const dom0 = await inDom0();
  assert.deepEqual(toPlain(await renderData(dom0, source)), { plain: 'text', list: ['is tangerine-42'] });
  assert.doesNotMatch(dom0.secrets.mask('say tangerine-42'), /tangerine/);
  await assert.rejects(renderData(context, source), /keys stay in dom0/);
  const keyless = await inDom0({ gpg_keydir: folder });
  await assert.rejects(
    renderData(keyless, source),
    ({ message, location }) => /not be decrypted/.test(message) && location.line === 3,
  );

  const pillar = toDict({ a: { b: message, c: message } });
  await decryptListedKeys(await inDom0({ decrypt_pillar: ['a:b', { missing: 'gpg' }] }), pillar);
  assert.deepEqual(toPlain(pillar), { a: { b: 'tangerine-42', c: message } });
});

test('explain and lint read an encrypted pillar where the keys are, and lint passes where they are not', async () => {
  const { root, run } = tree({
    'etc/salt/minion.d/keys.conf': `gpg_keydir: ${gnupghome}`,
    'srv/pillar/top.sls': "base: {'*': [p]}",
    'srv/pillar/p.sls': `#!yaml|gpg\nlogin: ${JSON.stringify(encrypted('tangerine-42'))}`,
    'srv/salt/s.sls': '{{ pillar.login }}: test.nop',
  });
  assert.match((await run('explain', 'pillar', 'login', '--targets=mail')).stdout, /login = '\*+'\n.*p.sls:2/);
  fs.rmSync(`${root}/etc/salt/minion.d/keys.conf`);
  assert.equal((await run('lint', 's')).exitCode, 0);
});
