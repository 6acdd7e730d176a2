import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { after, before, describe, test } from 'node:test';
import { needs } from '../support/needs.ts';
import { temporaryFolder } from '../support/qctl.ts';
import { runStates } from '../support/run-states.ts';

describe('signatures', needs('gpg', 'gpg-agent'), () => {
  const folder = temporaryFolder();
  const at = (name) => `${folder}/${name}`;
  const gpg = (...args) =>
    execFileSync('gpg', ['--homedir', at('home'), '--batch', '--passphrase=', ...args], { cwd: folder, stdio: 'pipe' });
  const hashLine = (text, name) => `${createHash('sha256').update(text).digest('hex')}  ${name}\n`;
  const keys = {};
  let count = 0;

  before(() => {
    fs.mkdirSync(at('home'), 0o700);
    const past = '--faked-system-time=20200101T000000!';
    for (const [name, expiry] of Object.entries({ ann: 'never', bob: 'never', old: '1d' })) {
      gpg(past, '--quick-gen-key', name, 'ed25519', 'sign', expiry);
      keys[name] = /^fpr:+(\w+)/m.exec(gpg('--with-colons', '-k', `=${name}`).toString())[1];
    }
    fs.writeFileSync(at('tool'), 'genuine\n');
    fs.writeFileSync(at('forged'), 'forged\n');
    fs.writeFileSync(at('sums'), hashLine('genuine\n', 'tool'));
    for (const name in keys) gpg(past, '-u', keys[name], '-o', `${name}.sig`, '-b', 'tool');
    gpg('-u', keys.ann, '-u', keys.bob, '-o', 'both.sig', '-b', 'tool');
    gpg('-u', keys.ann, '-b', 'sums');
    for (const name of ['tool', 'sums']) gpg('-u', keys.ann, '--clearsign', name);
    fs.writeFileSync(at('ann.gpg'), gpg('--export', keys.ann));
    fs.writeFileSync(at('padded-tool.asc'), `${fs.readFileSync(at('tool.asc'))}more\n`);
    fs.writeFileSync(at('padded-sums.asc'), hashLine('forged\n', 'forged') + fs.readFileSync(at('sums.asc')));
    fs.writeFileSync(at('forged-sums'), hashLine('forged\n', 'forged'));
    execFileSync('tar', ['-cf', 'pack.tar', 'tool'], { cwd: folder });
    gpg('-u', keys.ann, '-b', 'pack.tar');
  });
  after(() => execFileSync('gpgconf', ['--homedir', at('home'), '--kill', 'gpg-agent']));

  /** Runs a state on a new path, which must then exist only if the state succeeded. */
  async function run(given, { fn = 'file.managed', ...parts } = {}) {
    const args = { name: at(`out-${count++}`), source: at('tool'), gnupghome: at('home'), ...given };
    const [module, fun] = fn.split('.');
    const list = [fun, ...Object.entries(args).map(([key, value]) => ({ [key]: value }))];
    const { byId, warnings } = await runStates(JSON.stringify({ a: { [module]: list } }), parts);
    assert.equal(fs.existsSync(args.name), byId.a.result === true, byId.a.comment);
    return { ...byId.a, warnings };
  }
  const accepts = async (...given) => {
    const { result, comment } = await run(...given);
    assert.equal(result, true, comment);
  };
  const refuses = async (why, ...given) => {
    const { result, comment } = await run(...given);
    assert.deepEqual([result, why.test(comment)], [false, true], comment);
  };

  test('a file is written only if its detached signature is good', async () => {
    await accepts({ signature: at('ann.sig') });
    await accepts({ signature: at('ann.sig'), source: null, contents: 'genuine' });
    await refuses(/does not match/, { signature: at('ann.sig'), source: at('forged') });
    await refuses(/does not match/, { signature: at('ann.sig'), source: null, contents: 'forged' });
    await refuses(/no good signature/, { signature: at('old.sig') });
    await refuses(/no good signature/, { signature: at('tool.asc'), source: at('forged') });
    await refuses(/not found/, { signature: at('none.sig') });
    await refuses(/not supported/, { signature: at('ann.sig'), sig_backend: 'asymmetric' });
  });

  test('a bad signature leaves the old file as it was', async () => {
    fs.writeFileSync(at('kept'), 'old\n');
    const state = `managed, name: ${at('kept')}, source: ${at('forged')}, signature: ${at('ann.sig')}`;
    assert.equal((await runStates(`a: {file: [${state}, gnupghome: ${at('home')}]}`)).outcomes, 'a=false');
    assert.equal(fs.readFileSync(at('kept'), 'utf8'), 'old\n');
  });

  test('only the named signers and the named keyring count', async () => {
    await accepts({ signature: at('bob.sig'), signed_by_any: [keys.ann, keys.bob.toLowerCase()] });
    await refuses(/signed_by_any/, { signature: at('bob.sig'), signed_by_any: keys.ann });
    await accepts({ signature: at('both.sig'), signed_by_all: [keys.ann, keys.bob] });
    await refuses(/signed_by_all/, { signature: at('ann.sig'), signed_by_all: [keys.ann, keys.bob] });
    await accepts({ signature: at('both.sig'), keyring: at('ann.gpg') });
    await refuses(/known key/, { signature: at('bob.sig'), keyring: at('ann.gpg') });
    await refuses(/does not exist/, { signature: at('ann.sig'), keyring: at('none.gpg') });
  });

  test('text outside an inline signature is never trusted', async () => {
    await accepts({ signature: true, source: at('tool.asc') });
    await refuses(/does not cover/, { signature: true, source: at('padded-tool.asc') });
    await accepts({ source_hash: at('sums.asc'), source_hash_sig: true });
    await refuses(/checksum/, { source: at('forged'), source_hash: at('padded-sums.asc'), source_hash_sig: true });
  });

  test('a file of hashes is believed only if its signature is good', async () => {
    await accepts({ source_hash: at('sums'), source_hash_sig: at('sums.sig') });
    const forged = { source: at('forged'), source_hash: at('forged-sums'), source_hash_sig: at('sums.sig') };
    await refuses(/signature of .*forged-sums/, forged);
  });

  test('an archive is extracted only if its signature is good, and a dry run excuses a missing key', async () => {
    const [fn, given] = ['archive.extracted', { source: at('pack.tar'), enforce_toplevel: false }];
    await accepts({ ...given, signature: at('pack.tar.sig') }, { fn });
    await refuses(/does not match/, { ...given, signature: at('ann.sig') }, { fn });
    await refuses(/does not match/, { ...given, signature: at('ann.sig') }, { fn, test: true });
    const keyless = { ...given, signature: at('pack.tar.sig'), gnupghome: at('no-home') };
    assert.equal((await run(keyless, { fn, test: true })).result, null);
    await refuses(/no keys/, keyless, { fn });
    assert.equal(fs.existsSync(at('no-home')), false);
  });

  test('signers without a signature, or a signature without a file of hashes, are a warning', async () => {
    assert.match((await run({ signed_by_any: keys.ann })).warnings.join(), /'signed_by_any' is ignored/);
    assert.match((await run({ source_hash_sig: true })).warnings.join(), /'source_hash_sig' is ignored/);
  });
});
