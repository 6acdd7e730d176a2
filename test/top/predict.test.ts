import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { toDict } from '../../src/base/python/data.ts';
import { topPredictor } from '../../src/dom0/plan/predict.ts';
import { evaluate } from '../../src/engine/top/match/logic.ts';
import { contextOf } from '../support/context.ts';

/** Predicts for `vault`, an app qube, and then for `debian`, a template. A `?` marks an uncertain answer. */
async function predict(top, files = {}) {
  const { context } = await contextOf({ 'srv/salt/top.sls': top, ...files });
  const counts = { reads: 0, pillars: 0 };
  const read = context.files.read.bind(context.files);
  context.files.read = (file) => (counts.reads++, read(file));
  const predictor = topPredictor(context);
  const answers = [];
  for (const [id, type] of [
    ['vault', 'app'],
    ['debian', 'template'],
  ]) {
    const pillar = async () => (counts.pillars++, toDict({ qubes: { type } }));
    const { assignments, certain } = await predictor({ id, pillar });
    answers.push(assignments.map(({ sls }) => sls).join() + (certain ? '' : '?'));
  }
  return { answers, ...counts };
}

test("a top like Qubes' own is rendered once for all qubes, with no pillar", async () => {
  const top = `{% if '/srv/salt/tops.yaml' | is_text_file %}{% include 'tops.yaml' %}{% endif %}
{{ salt.top.get_top('salt://_tops', opts, saltenv=None) | yaml }}`;
  const links = { 'srv/salt/_tops/base/a.top': 'base: {vault: [a], G@id:deb*: [b]}' };
  assert.deepEqual(await predict(top, links), { answers: ['a', 'b'], reads: 2, pillars: 0 });
});

test('the pillar is asked for only where it decides', async () => {
  const { answers, pillars } = await predict("base: {'deb* and I@qubes:type:template': [a]}");
  assert.deepEqual([answers, pillars], [['', 'a'], 1]);
});

test('a grain makes the answer uncertain only where it could change it', async () => {
  assert.deepEqual((await predict("base: {'deb* and G@os:Debian': [a]}")).answers, ['', '?']);
  assert.deepEqual((await predict("base: {'vault or not G@os:Debian': [a]}")).answers, ['a', '?']);
  assert.deepEqual((await predict('base: {G@os:Debian: [a], vault: [a]}')).answers, ['a', '?']);
});

test('a top that reads the name or the pillar is rendered for each qube', async () => {
  for (const test of [
    "grains.id == 'debian'",
    "opts['id'] == 'debian'",
    "salt['config.get']('id') == 'debian'",
    "salt['match.glob']('deb*')",
    "pillar.qubes.type == 'template'",
    "salt['pillar.get']('qubes:type') == 'template'",
    "'template' in pillar | json(sort_keys=False)",
  ]) {
    assert.deepEqual((await predict(`{% if ${test} %}base: {'*': [a]}{% endif %}`)).answers, ['', 'a'], test);
  }
});

test("a top that reads the qube's grains or machine, or fails, is uncertain", async () => {
  for (const test of [
    "grains.get('os')",
    "'os' in grains",
    'grains | length > 5',
    "opts.grains.get('os')",
    "salt['config.get']('role')",
    "salt['file.file_exists']('/absent')",
    "salt['cmd.run']('true')",
    "salt['environ.get']('ABSENT')",
    'undefined_name.x',
  ]) {
    assert.deepEqual((await predict(`{% if ${test} %}base: {'*': [a]}{% endif %}`)).answers, ['?', '?'], test);
  }
});

test('a verdict given without some answers holds whatever they turn out to be', () => {
  const { words } = fc.letrec((tie) => ({
    words: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(['a'], ['b'], ['c']),
      tie('words').map((inner) => ['not', '(', ...inner, ')']),
      fc.tuple(tie('words'), fc.constantFrom('and', 'or'), tie('words')).map((parts) => parts.flat()),
    ),
  }));
  const truth = fc.record({ a: fc.boolean(), b: fc.boolean(), c: fc.boolean() });
  const sound = fc.property(words, truth, truth, (target, answers, known) => {
    const early = evaluate(target, (word) => (known[word] ? answers[word] : undefined));
    return early === undefined || early === evaluate(target, (word) => answers[word]);
  });
  fc.assert(sound, { seed: 1, numRuns: 500 });
});
