import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { test } from 'node:test';
import { localHost } from '../../src/dom0/host/local-host.ts';
import { temporaryFolder } from '../support/qctl.ts';
import { runStates } from '../support/run-states.ts';

const ED25519 = 'AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f';
const RSA = 'AAAAB3NzaC1yc2EAAAADAQABAAAAAQE=';
const folder = temporaryFolder();

const present = (file, args, parts) =>
  runStates(`git.test: {ssh_known_hosts: [present, config: ${folder}/${file}, ${args}]}`, parts).then(
    ({ byId }) => byId['git.test'],
  );

test('a hashed name is found again, with its port, and other lines stay', async () => {
  const others = `@revoked git.test ssh-ed25519 ${ED25519}\ngit.test ssh-rsa ${RSA} mine\n`;
  fs.writeFileSync(`${folder}/hashed`, others);
  assert.equal((await present('hashed', `key: ${ED25519}, port: 2222`)).changes.new[0].enc, 'ssh-ed25519');
  assert.deepEqual((await present('hashed', `key: ${ED25519}, port: 2222`)).changes, {});
  assert.match(fs.readFileSync(`${folder}/hashed`, 'utf8').replace(others, ''), /^\|1\|\S+ ssh-ed25519 \S+\n$/);
  assert.match((await present('hashed', `key: ssh-rsa ${RSA}`)).comment, /not an SSH public key/);
  assert.match((await present('hashed', `key: ${RSA}, enc: ed25519`)).comment, /type ssh-rsa/);
});

test('of the keys that a server offers, only the one with the fingerprint is trusted', async () => {
  const stdout = Buffer.from(`git.test ssh-rsa ${RSA}\ngit.test ssh-ed25519 ${ED25519}\n`);
  const host = { ...localHost(), run: async () => ({ status: 0, stdout, stderr: Buffer.alloc(0) }) };
  assert.match((await present('scanned', 'fingerprint: "aa:bb"', { host })).comment, /none of their fingerprints/);
  const fingerprint = createHash('sha256').update(ED25519, 'base64').digest('base64').replace('=', '');
  assert.equal((await present('scanned', `fingerprint: "SHA256:${fingerprint}"`, { host })).result, true);
  assert.equal(fs.readFileSync(`${folder}/scanned`, 'utf8'), `git.test ssh-ed25519 ${ED25519}\n`);
});
