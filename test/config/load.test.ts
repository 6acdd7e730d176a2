import assert from 'node:assert/strict';
import { test } from 'node:test';
import { describeError, formatDiagnostic } from '../../src/base/diagnostics/format.ts';
import { toPlain } from '../../src/base/python/data.ts';
import { findSite } from '../../src/cli/site.ts';
import { loadSettings } from '../../src/dom0/settings/load.ts';
import { masterSettings } from '../../src/dom0/settings/master.ts';
import { temporaryFolder, writeFiles } from '../support/qctl.ts';

function load(files) {
  const root = temporaryFolder();
  writeFiles(`${root}/etc/salt`, files);
  const [site, warnings] = [findSite({ QCTL_FOLDER_ROOT: root }), []];
  const settings = loadSettings(site, undefined, (warning) => warnings.push(formatDiagnostic(warning)));
  return { site, settings, warnings };
}

const refuses = (files, message) =>
  assert.throws(
    () => load(files),
    (error) => assert.match(describeError(error), message) ?? true,
  );

test('a setting remembers where it was set and what it replaced', () => {
  const { settings } = load({ minion: 'a: 0\nhash_type: md5\n', 'minion.d/z.conf': 'hash_type: sha1\n' });
  const { file, line, replaced } = settings.values.originOf('hash_type');
  assert.deepEqual([file, line], ['/etc/salt/minion.d/z.conf', 1]);
  assert.deepEqual(
    replaced.map(({ value, origin }) => [value, origin?.line]),
    [
      ['sha256', undefined],
      ['md5', 2],
    ],
  );
});

test('the id comes from the setting, or else from minion_id', () => {
  assert.equal(load({ minion_id: 'dom0\r\n' }).settings.get('id'), 'dom0');
  assert.equal(load({ minion_id: 'dom0\n', minion: 'id: 7' }).settings.get('id'), '7');
});

test('a master setting is warned of until the minion has the same', () => {
  const master = { master: 'user: salt\n', 'master.d/git.conf': '\ngitfs_base: main\n' };
  const { site, settings, warnings } = load(master);
  assert.equal(settings.get('gitfs_base'), 'master');
  assert.equal(masterSettings(site, '/etc/salt').get('gitfs_base'), 'main');
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /master\.d\/git\.conf:2.*gitfs_base has no effect.*\/etc\/salt\/minion\.d\/git\.conf/s);
  assert.deepEqual(load({ ...master, 'minion.d/git.conf': 'gitfs_base: main' }).warnings, []);
  assert.deepEqual(load({ master: '{ broken' }).warnings, []);
});

test("qctl's own settings are checked", () => {
  refuses({ minion: 'qctl_isolation: none' }, /minion:1.*must be dispvm or jail/);
  refuses({ minion: 'qctl_max_concurrency: 0' }, /above 0/);
  assert.match(load({ minion: 'qctl_timout: 5' }).warnings[0], /Did you mean 'qctl_timeout'/);
});

test('a broken drop-in, a circle of includes and a missing folder are errors', () => {
  refuses({ 'minion.d/a.conf': 'a: 1\nb: [' }, /minion\.d\/a\.conf:\d/);
  refuses({ 'minion.d/a.conf': 'saltenv:user' }, /a\.conf:1.*'key: value'/);
  refuses({ minion: 'include: a', a: 'include: b', b: 'include: a' }, /circle: .*a -> .*b -> .*a/);
  assert.throws(() => loadSettings(findSite({}), `${temporaryFolder()}/absent`, () => {}), /does not exist/);
});

test('a file saved on Windows reads as a clean one', () => {
  const { settings } = load({ minion: '\ufeffnote: |\r\n  é\r\nenv_order:\r\n  - user' });
  assert.deepEqual([settings.get('note'), toPlain(settings.get('env_order'))], ['é\n', ['user']]);
  refuses({ minion: Buffer.from('\ufeffid: a\n', 'utf16le') }, /UTF-16/);
  refuses({ minion: Buffer.from('owner: Zoë', 'latin1') }, /not valid UTF-8/);
});
