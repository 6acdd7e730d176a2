import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { needs } from '../support/needs.ts';
import { tree } from '../support/qctl.ts';
import { runStates } from '../support/run-states.ts';

async function one(fn, args, parts) {
  const listed = Object.entries(args).map(([key, value]) => ({ [key]: value }));
  const { a } = (await runStates(JSON.stringify({ a: { [fn.split('.')[0]]: [fn.split('.')[1], ...listed] } }), parts))
    .byId;
  return [a.result, a.changes, ...(a.result === false ? [a.comment] : [])];
}

test('npm installs into a folder, settles, and removes', needs('npm'), async () => {
  const { root } = tree({ 'lib/package.json': '{"name": "@a/b", "version": "1.2.0"}', 'app/package.json': '{}' });
  const env = { npm_config_offline: 'true', npm_config_cache: `${root}/cache`, npm_config_audit: 'false' };
  const where = { dir: `${root}/app`, env };
  const changes = { old: [], new: [`${root}/lib`] };
  assert.deepEqual(await one('npm.installed', { name: `${root}/lib`, ...where }), [true, changes]);
  assert.deepEqual(await one('npm.installed', { pkgs: ['@a/b', '@a/b@1.2.0'], ...where }), [true, {}]);
  assert.deepEqual(await one('npm.removed', { name: '@a/b', ...where }), [true, { '@a/b': 'Removed' }]);
  assert.ok(!fs.existsSync(`${root}/app/node_modules/@a/b`));
});

test('a gem is installed, compared by version, and removed', needs('gem'), async () => {
  const spec = "Gem::Specification.new { |s| s.name = 'tiny'; s.version = '1.2'; s.summary = 'x'; s.author = 'x' }";
  const { root } = tree({ 'tiny.gemspec': spec });
  execFileSync('gem', ['build', '--quiet', 'tiny.gemspec'], { cwd: root, stdio: 'ignore' });
  const gem_bin = `${root}/gem`;
  // Installs from the file beside it, into a folder of its own.
  const script = `cd ${root}; [ $1 = install ] && set -- "$@" --local; HOME=$PWD GEM_HOME=$PWD/gems exec gem "$@"`;
  fs.writeFileSync(gem_bin, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const tiny = { name: 'tiny', gem_bin };
  assert.deepEqual(await one('gem.installed', tiny), [true, { tiny: 'Installed' }]);
  assert.deepEqual(await one('gem.installed', { ...tiny, version: '>= 1.1' }), [true, {}]);
  assert.deepEqual(await one('gem.installed', { ...tiny, version: '1.3' }, { test: true }), [null, {}]);
  assert.deepEqual(await one('gem.removed', tiny), [true, { tiny: 'Removed' }]);
});
