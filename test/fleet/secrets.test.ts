import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defaultSettings } from '../../src/config/defaults.ts';
import { Settings } from '../../src/config/settings.ts';
import { MASK, Secrets } from '../../src/fleet/secrets.ts';
import { toDict, toPlain } from '../../src/render/python/data.ts';
import { tree } from '../support/qctl.ts';

function secretsOf(pillar, settings = {}) {
  const secrets = new Secrets(new Settings(defaultSettings()).with(settings));
  secrets.learn(toDict(pillar));
  return secrets;
}

test('values under secret keys are masked at any depth, and no others', () => {
  const { mask } = secretsOf({
    users: [{ name: 'alice1', DB_Password: 'hunter2' }],
    tokens: { a: ['abcdef'], on: true },
  });
  assert.equal(mask('alice1 xhunter2x abcdef True *password*'), `alice1 x${MASK}x ${MASK} True *password*`);
  assert.equal(
    secretsOf({ pin: 'hunter2', token: 'abcdef' }, { qctl_secrets: ['pin'] }).mask('hunter2 abcdef'),
    `${MASK} abcdef`,
  );
});

test('quoted, escaped and encoded forms are masked', () => {
  const { mask } = secretsOf({ password: `it's "é" a\\b` });
  const forms = [`it\\'s "é" a\\\\b`, `it's \\"\\u00e9\\" a\\\\b`, `it'"'"'s "é" a\\b`, `it''s "é" a\\b`];
  for (const form of [...forms, `it's%20%22%C3%A9%22%20a%5Cb`, 'aXQncyAiw6kiIGFcYg==']) assert.equal(mask(form), MASK);
});

test('each line of a long secret is masked where a diff shows it', () => {
  const { mask } = secretsOf({ private_key: '{\nAAAAB3Nza\n  C1yc2EAAA\n}\n' });
  assert.equal(mask('+{\n+AAAAB3Nza\n+  C1yc2EAAA\n+}\n'), `+{\n+${MASK}\n+  ${MASK}\n+}\n`);
});

test('a short secret is masked as a word, and leaves a report in shape', () => {
  const secrets = secretsOf({ password: 'name', token: 4711, token_ttl: 1 });
  const masked = secrets.maskValue(toDict({ name: 'name renamed 4711', retcode: 1, pin: 4711 }));
  assert.deepEqual(toPlain(masked), { name: `${MASK} renamed ${MASK}`, retcode: 1, pin: MASK });
});

test('a secret that YAML reads as a float is masked, unless it is short enough to be a duration', () => {
  const masked = secretsOf({ password: 1234.5678, token: 0.5 }).maskValue(toDict({ found: 1234.5678, duration: 0.5 }));
  assert.deepEqual(toPlain(masked), { found: MASK, duration: 0.5 });
});

const PILLAR = { 'srv/pillar/top.sls': "base: {'*': [db]}", 'srv/pillar/db.sls': 'db: {password: hunter2}' };

test('dom0 masks diffs, comments and log lines, and only pillar.* shows a secret', async () => {
  const { run, json } = tree({
    ...PILLAR,
    'out/conf': 'old\n',
    'srv/salt/s.sls': `{% do salt.log.warning(pillar.db.password) %}
@ROOT@/out/conf: {file.managed: [contents: '{{ pillar.db.password }} {{ pillar.token }}']}
echo {{ pillar.db.password }}: cmd.run`,
  });
  const { all } = await run('state.apply', 's', 'pillar={"token": "swordfish"}');
  assert.doesNotMatch(all, /hunter2|swordfish/);
  assert.ok(all.includes(`+${MASK} ${MASK}`), all);
  assert.equal((await json('pillar.get', 'db:password')).value, 'hunter2');
  assert.equal((await json('config.get', 'db:password')).value, MASK);
});

test('the error of a pillar that does not render hides the secret on the line that it quotes', async () => {
  const { all, exitCode } = await tree({ ...PILLAR, 'srv/pillar/db.sls': 'password: hunter2: x' }).run('state.apply');
  assert.notEqual(exitCode, 0);
  assert.ok(all.includes(`password: ${MASK}`), all);
  assert.doesNotMatch(all, /hunter2/);
});
