import assert from 'node:assert/strict';
import { test } from 'node:test';
import { toDict, toPlain } from '../../src/base/python/data.ts';
import { repr } from '../../src/base/python/repr.ts';
import { renderPillar } from '../../src/dom0/pillar/pillar.ts';
import { QubesdError } from '../../src/qubesd/client.ts';
import { contextOf, failuresOf } from '../support/context.ts';

const DEBIAN = { 'os-distribution': 'debian', 'os-version': '12' };
const FLEET = {
  dom0: { klass: 'AdminVM' },
  debian: { klass: 'TemplateVM', netvm: '', features: DEBIAN },
  fedora: { klass: 'TemplateVM', netvm: '', features: { 'os-distribution': 'fedora', 'os-version': '42' } },
  whonix: {
    klass: 'TemplateVM',
    netvm: '',
    features: { 'os-distribution': 'whonix', 'os-distribution-like': 'debian', 'os-version': '18' },
  },
  odd: { klass: 'TemplateVM', netvm: '', features: { 'os-distribution': 'x\nstolen: 1', 'os-version': '{{ 1 }}' } },
  liar: { klass: 'AppVM', template: 'fedora', netvm: 'sys-net', features: { ...DEBIAN, 'service.cups': '1' } },
  disp1: { klass: 'DispVM', template: 'liar', netvm: '', features: DEBIAN },
};

const admin = {
  async call(method, name, arg) {
    const qube = FLEET[name];
    if (!qube) throw new QubesdError('QubesVMNotFoundError', name);
    const property = (key) => `default=False type=vm ${qube[key]}`;
    const answer = {
      'admin.vm.List': `${name} class=${qube.klass} state=Halted\n`,
      'admin.vm.property.Get': property(arg),
      'admin.vm.property.GetAll': ['template', 'netvm']
        .flatMap((key) => (key in qube ? `${key} ${property(key)}\n` : []))
        .join(''),
      'admin.vm.tag.List': 'created-by-dom0\n',
      'admin.vm.feature.List': Object.keys(qube.features ?? {}).join('\n'),
      'admin.vm.feature.Get': qube.features?.[arg],
    }[method];
    if (answer === undefined) throw new QubesdError('QubesFeatureNotFoundError', arg);
    return answer;
  },
};

async function onQubes(top, files) {
  const { context, warnings } = await contextOf({
    'etc/salt/minion.d/qubes.conf':
      'id: dom0\npillar_opts: True\next_pillar: [qvm_features: [], qvm_prefs: [], qvm_tags: []]',
    'srv/pillar/top.sls': `base: ${top}`,
    ...Object.fromEntries(Object.entries(files).map(([name, text]) => [`srv/pillar/${name}.sls`, text])),
  });
  const dom0 = { ...context, dom0: { ...context.dom0, qubes: admin } };
  return { dom0, warnings, pillarOf: async (qube) => toPlain(await renderPillar(dom0, { qube })) };
}

test('qubesd gives the qubes keys, and only dom0 gets the settings', async () => {
  const { pillarOf } = await onQubes('{}', {});
  const tags = ['created-by-dom0'];
  assert.deepEqual(await pillarOf('liar'), {
    qubes: { features: { 'service.cups': '1' }, type: 'app', template: 'fedora', netvm: 'sys-net', tags },
  });
  assert.deepEqual((await pillarOf('debian')).qubes, { features: {}, type: 'template', netvm: 'None', tags });
  const { qubes, master } = await pillarOf(undefined);
  assert.deepEqual([qubes, master.id], [{ features: {}, type: 'admin', tags }, 'dom0']);
});

test("a qube's system is its template's, whatever it says itself", async () => {
  const { pillarOf } = await onQubes("{'*': [os], G@os:Debian: [secret]}", {
    os: 'os: "{{ grains.id }} {{ grains.os }} {{ grains.os_family }} {{ grains.osrelease }}"',
    secret: 'secret: 1',
  });
  for (const [qube, os, secret] of [
    ['debian', 'Debian Debian 12', 1],
    ['whonix', 'Debian Debian 13', 1],
    ['liar', 'Fedora RedHat 42'],
    ['disp1', 'Fedora RedHat 42'],
    ['odd', '  '],
  ]) {
    const pillar = await pillarOf(qube);
    assert.deepEqual([pillar.os, pillar.secret], [`${qube} ${os}`, secret]);
  }
});

test("no grain of dom0's system is mixed into a qube's", async () => {
  const names = 'osmajorrelease oscodename osfinger osfullname osrelease_info lsb_distrib_release lsb_distrib_codename';
  const text = `os: {{ [${names.replace(/\w+/g, 'grains.$&,')}] | json }}`;
  const { dom0 } = await onQubes("{'*': [os]}", { os: text });
  const grains = dom0.grains.copy();
  for (const name of names.split(' ')) grains.set(name, 'of dom0');
  for (const [qube, expected] of Object.entries({
    whonix: [13, 'trixie', 'Debian-13', 'Debian GNU/Linux', [13], '13', 'trixie'],
    liar: [42, '', 'Fedora Linux-42', 'Fedora Linux', [42], '42', ''],
    odd: ['', '', '', '', [], '', ''],
  })) {
    assert.deepEqual(toPlain(await renderPillar({ ...dom0, grains }, { qube })).os, expected);
  }
});

test("a qube's pillar files can read its qubes keys and each other, as under qubesctl", async () => {
  const { pillarOf } = await onQubes("{'*': [late, early], I@qubes:type:template: [typed]}", {
    late: "late: {{ salt['pillar.get']('early', 'unseen') }}",
    early: 'early: seen',
    typed: 'typed: {{ pillar.qubes.type }}',
  });
  const { late, typed } = await pillarOf('debian');
  assert.deepEqual([late, typed, (await pillarOf('liar')).typed], ['seen', 'template', undefined]);
  assert.equal((await pillarOf(undefined)).late, 'unseen');
});

test('a file that writes out the whole pillar sees the other files, whichever way it is written', async () => {
  for (const way of ['pillar | json', 'pillar | json(sort_keys=False)', 'pillar | tojson', 'pillar | yaml', 'pillar']) {
    const { pillarOf } = await onQubes("{'*': [late, early]}", { late: `late: {{ ${way} }}`, early: 'early: seen' });
    assert.equal((await pillarOf('debian')).late.early, 'seen', way);
  }
});

test("what one qube's render changes, no other render sees", async () => {
  const { dom0, pillarOf } = await onQubes("{'*': [leak]}", {
    shared: 'seen: []',
    leak: `{% import_yaml 'shared.sls' as shared %}
{% set lists = [shared.seen, opts.env_order, grains.systempath, pillar.setdefault('mine', [])] %}
{% for list in lists %}{% do list.append('from-' ~ grains.id) %}{% endfor %}
all: {{ lists | json }}`,
  });
  assert.match(JSON.stringify(await pillarOf('debian')), /from-debian/);
  const later = [await pillarOf('liar'), toPlain(dom0.grains), toPlain(dom0.settings.values), toPlain(dom0.pillar)];
  assert.doesNotMatch(JSON.stringify(later), /from-debian/);
});

test('a key remembers the list that it replaced, and a circle of includes ends', async () => {
  const { dom0 } = await onQubes("{'*': [a]}", { a: 'include: [b]\nroles: [mail]', b: 'include: [a]\nroles: [apt]' });
  const { file, line, replaced } = (await renderPillar(dom0)).originOf('roles');
  assert.match(`${file}:${line}`, /a\.sls:2$/);
  assert.ok(replaced.some(({ value, origin }) => value[0] === 'apt' && origin.file.endsWith('b.sls')));
});

test('two pillar tops with one target are warned of', async () => {
  const { context, warnings } = await contextOf({
    'srv/pillar/top.sls': 'base: {work: [a]}',
    'srv/user_pillar/top.sls': 'base: {work: [b]}',
    'srv/pillar/b.sls': 'b: 1',
  });
  assert.deepEqual(toPlain(await renderPillar(context)), { b: 1 });
  assert.match(warnings[0].message, /is ignored: the one in \S+user_pillar\/top\.sls/);
});

test('whatever would leave a gap is an error', async () => {
  const top = { 'srv/pillar/top.sls': 'base: {work: [a]}' };
  for (const [files, message] of [
    [{ 'etc/salt/minion.d/a.conf': 'ext_pillar:\n  - cmd_yaml: cat x' }, /a\.conf:2.*ext_pillar 'cmd_yaml'/],
    [{ ...top, 'srv/pillar/a.sls': 'key:value' }, /a\.sls.*must be a mapping/],
    [{ ...top, 'srv/pillar/a.sls': 'include: [gone]' }, /a\.sls:1.*'gone'/],
    [{ 'etc/salt/minion.d/a.conf': 'pillar_source_merging_strategy: recurce' }, /Did you mean 'recurse'/],
  ]) {
    assert.match((await failuresOf(renderPillar((await contextOf(files)).context)))[0], message);
  }
});

test("a command line's pillar leaves the keys and items of the files in their order", async () => {
  const { context } = await contextOf({
    'etc/salt/minion.d/lists.conf': 'pillar_merge_lists: True',
    'srv/pillar/top.sls': "base: {'*': [a]}",
    'srv/pillar/a.sls': '{rules: {first: 1, second: 1}, list: [a, b]}',
  });
  const override = toDict({ list: ['c', 'a'], rules: { third: 2, second: 2 } });
  assert.equal(
    repr(await renderPillar(context, { override })),
    "{'rules': {'first': 1, 'second': 2, 'third': 2}, 'list': ['a', 'b', 'c']}",
  );
});
