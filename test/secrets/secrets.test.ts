import assert from 'node:assert/strict';
import { test } from 'node:test';
import { printable } from '../../src/base/diagnostics/printable.ts';
import { toDict, toPlain } from '../../src/base/python/data.ts';
import { defaultSettings } from '../../src/base/settings/defaults.ts';
import { Settings } from '../../src/base/settings/settings.ts';
import { MASK } from '../../src/language/secrets/mask.ts';
import { Secrets } from '../../src/language/secrets/secrets.ts';

function secretsOf(pillar, settings = {}) {
  const secrets = new Secrets(new Settings(defaultSettings()).with(settings));
  secrets.learn(toDict(pillar));
  return secrets;
}

const isSecret = (key, value = 'hunter2', settings = {}) => secretsOf({ [key]: value }, settings).holds(value);

test('values under secret keys are masked at any depth, and no others', () => {
  const { mask } = secretsOf({
    users: [{ name: 'alice1', DB_Password: 'hunter2' }],
    tokens: { a: ['abcdef'], on: true },
    passwords: { user: 'ghijkl' },
  });
  assert.equal(
    mask('alice1 xhunter2x abcdef True *password* ghijkl'),
    `alice1 x${MASK}x ${MASK} True *password* ${MASK}`,
  );
});

test('the usual names are secret in any style, and so is a private key under any name', () => {
  const names = 'passphrase passwd psk wifi_psk PresharedKey api_key apiKey APIKEY PrivateKey private-key secret_id';
  for (const key of names.split(' ')) assert.ok(isSecret(key), key);
  for (const key of ['public_key', 'key', 'groups_keep', 'proxy_pass']) assert.ok(!isSecret(key), key);
  const { mask } = secretsOf({ ssh: '-----BEGIN OPENSSH PRIVATE KEY-----\nAAAAB3Nza\n  C1yc2EAAA\n}\n' });
  assert.equal(mask('+AAAAB3Nza\n+  C1yc2EAAA\n+}\n'), `+${MASK}\n+  ${MASK}\n+}\n`);
});

test('a switch is no secret, nor is what only describes one', () => {
  for (const value of ['no', 'Yes', 'off', 0, 1]) assert.ok(!isSecret('password', value), value);
  const keys = 'token_user secrets_dir passwordFile password_min_length private-key-path max_tokens';
  for (const key of keys.split(' ')) assert.ok(!isSecret(key), key);
  assert.ok(isSecret('user_password'));
  assert.ok(isSecret('password_file', 'alice:hunter2\nbob:swordfish'));
});

test("a list of one's own replaces the default, and is taken at its word", () => {
  const own = { qctl_secrets: ['pin', '*_user'] };
  assert.deepEqual(
    ['pin', 'db_user', 'token'].map((key) => isSecret(key, 'hunter2', own)),
    [true, true, false],
  );
});

test('a short secret is masked as a word, and leaves a report in shape', () => {
  const secrets = secretsOf({ password: 'name', token: 4711, secret: 2 });
  const masked = secrets.maskValue(toDict({ name: 'name renamed 4711 2', retcode: 2, pin: 4711 }));
  assert.deepEqual(toPlain(masked), { name: `${MASK} renamed ${MASK} 2`, retcode: 2, pin: MASK });
});

test('a secret that YAML reads as a float is masked, unless it is short enough to be a duration', () => {
  const masked = secretsOf({ password: 1234.5678, token: 0.5 }).maskValue(toDict({ found: 1234.5678, duration: 0.5 }));
  assert.deepEqual(toPlain(masked), { found: MASK, duration: 0.5 });
});

test('secrets that overlap leave nothing of each other', () => {
  assert.equal(secretsOf({ password: 'abcdefgh', token: 'efghijkl' }).mask('<abcdefghijkl>'), `<${MASK}>`);
});

test('what went in beside a secret stays public, through any number of steps', () => {
  const secrets = secretsOf({ password: 'a&bcdef' });
  const json = '{"password": "a\\u0026bcdef", "host": "example.org", "token": "a\\u0026bcdef"}';
  secrets.derive({ password: 'a&bcdef', host: 'example.org', token: 'a&bcdef' }, json);
  secrets.derive(json, ['example.org']);
  assert.equal(secrets.mask(`example.org ${json}`), `example.org {"password": "${MASK}"}`);
});

test('another process is told only of the secrets in its own data', () => {
  const secrets = secretsOf({ mail: { password: 'for-mail' }, work: { password: 'for-work' } });
  assert.deepEqual(secrets.within(toDict({ url: 'me:for-work@host' })), [['for-work', []]]);
});

test('zero-width joiners are printable, and other invisible characters are not', () => {
  assert.equal(printable('می\u200cروم 👩\u200d💻 a\u200bb\u202ec'), 'می\u200cروم 👩\u200d💻 a_b_c');
});
