import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import fc from 'fast-check';
import { debianScheme, pacmanScheme, rpmScheme, satisfies } from '../../src/system/packages/versions.ts';
import { needs } from '../support/needs.ts';

function pairs(signs) {
  const part = fc.array(fc.constantFrom('0', '1', '10', '01', 'a', 'B', '.', '+', ...signs), { maxLength: 4 });
  const version = fc
    .tuple(fc.constantFrom('', '', '1:'), part, part)
    .map(([epoch, upstream, release]) => `${epoch}1${upstream.join('')}-1${release.join('')}`);
  return fc.sample(fc.tuple(version, version), { seed: 7, numRuns: 150 });
}

test('Debian versions are ordered as dpkg orders them', needs('dpkg'), () => {
  const operators = { '-1': 'lt', 0: 'eq', 1: 'gt' };
  const claims = pairs(['~']).map(([a, b]) => `'${a}' ${operators[debianScheme(a, b)]} '${b}'`);
  const script = claims.map((claim) => `dpkg --compare-versions ${claim} || echo "${claim}"`).join('\n');
  assert.equal(spawnSync('sh', ['-c', script], { encoding: 'utf8' }).stdout, '');
});

test('rpm versions are ordered as rpm orders them', needs('rpm'), () => {
  const sample = pairs(['~', '^']);
  const macros = sample.map(([a, b]) => `%{lua:print(rpm.vercmp('${a}', '${b}'))}`).join(' ');
  const { stdout } = spawnSync('rpm', ['--eval', macros], { encoding: 'utf8' });
  assert.equal(sample.map(([a, b]) => rpmScheme(a, b)).join(' '), stdout.trim());
});

test("pacman's versions are ordered as vercmp orders them", needs('vercmp'), () => {
  const sample = pairs(['_', '..']);
  const script = sample.map(([a, b]) => `vercmp '${a}' '${b}'`).join('\n');
  const { stdout } = spawnSync('sh', ['-c', script], { encoding: 'utf8' });
  assert.equal(sample.map(([a, b]) => pacmanScheme(a, b)).join('\n'), stdout.trim());
});

test('conditions on a version', () => {
  const meets = (version, spec, matching) => satisfies(rpmScheme, version, spec, matching);
  assert.ok(meets('2:1.5-3', '1.5') && meets('1.5-3', '1.*') && meets('1.5-3', '>=1.2, <2, !=1.4'));
  assert.ok(meets('1.6-1', '1.5', { allow_updates: true }) && meets('2:1.5-3', '<2', { ignore_epoch: true }));
  assert.ok(!meets('2:1.5-3', '<2') && !meets('1.6-1', '1.5') && !meets('1-1', '1.*'));
  assert.throws(() => meets('1', '=>1'), /not a valid version/);
});
