import assert from 'node:assert/strict';
import { test } from 'node:test';
import { builtInStates } from '../../src/dom0/modules/catalogues.ts';
import { whatQubesUndoes } from '../../src/worker/undone.ts';

const host = {
  facts: { environment: { HOME: '/root' } },
  user: async (name) => ({ home: name === 'root' ? '/root' : `/home/${name}` }),
  realpath: async (path) => path.replace('/home/user/to-etc', '/etc'),
  stat: async () => undefined,
};

const placeOf = (fn, args) => builtInStates.get(fn).place(args);

const reportOn = (...paths) =>
  paths.map((place) => ({ id: 'id', fn: 'file.managed', result: true, changed: true, place }));

test('a file that is kept in both the home and /etc/skel gets no note, and a folder is named once', async () => {
  const report = reportOn('/home/user/.a', '/etc/skel/.a', '/home/user/b/', '/home/user/b', '/etc/skel/c');
  assert.match((await whatQubesUndoes(host, 'TemplateVM', report))[0], /template: \/home\/user\/b;/);
  assert.match((await whatQubesUndoes(host, 'AppVM', report))[0], /halts: \/etc\/skel\/c;/);
});

test('a place is judged by where it leads', async () => {
  const names = ['~/.vimrc', '~user/.vimrc', '/home/../opt/a', '/home/user/to-etc/b'];
  const report = reportOn(
    ...names.map((name) => placeOf('file.managed', { name })),
    placeOf('git.latest', { target: '~/src' }),
    placeOf('grains.present', {}),
  );
  const [lost] = await whatQubesUndoes(host, 'AppVM', report);
  assert.match(lost, /halts: \/root\/.vimrc, \/opt\/a, \/home\/user\/to-etc\/b, \/root\/src, \/etc\/salt\/grains;/);
  assert.match((await whatQubesUndoes(host, 'TemplateVM', report))[0], /template: \/home\/user\/.vimrc/);
});
