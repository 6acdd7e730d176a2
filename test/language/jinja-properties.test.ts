import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { QctlError } from '../../src/base/diagnostics/diagnostic.ts';
import { toValue } from '../../src/base/python/data.ts';
import { repr } from '../../src/base/python/repr.ts';
import { render, renderSource } from '../support/jinja.ts';

const check = (arbitrary, holds, numRuns = 300) =>
  fc.assert(fc.asyncProperty(arbitrary, holds), { seed: 3006, numRuns });
const joined = (pieces, glue) => fc.array(fc.constantFrom(...pieces), { maxLength: 9 }).map((all) => all.join(glue));

const WORDS = `x 1 2.5 'a' " ( ) [ ] { } , : . | ~ - * ** = == < is not in if else and as import with context upper range \\ é`;
const TAGS =
  'if elif else endif for endfor set endset macro endmacro call filter with block raw endraw from import include extends do load_yaml break';
const code = joined(WORDS.split(' '), ' ');
const piece = fc.oneof(
  code.map((inside) => `{{ ${inside} }}`),
  fc.tuple(fc.constantFrom(...TAGS.split(' ')), code).map(([tag, inside]) => `{% ${tag} ${inside} %}`),
  fc.constantFrom('{{', '{%', '{#', '#}', '-%}', '\n', '{% if 1 %}', '{% endif %}'),
);

test('any run of tokens renders, or is refused with a place in the file', () =>
  check(
    fc.array(piece, { maxLength: 3 }),
    (pieces) =>
      render(pieces.join('')).then(
        () => true,
        (error) => error instanceof QctlError && error.location.file === 't.j2' && error.location.column > 0,
      ),
    3000,
  ));

test('the repr of a value reads back as that value', () =>
  check(fc.jsonValue({ maxDepth: 3, stringUnit: 'binary' }), async (data) => {
    const text = repr(toValue(data));
    assert.equal(await render(`{{ [${text}] }}`), `[${text}]`);
  }));

test('raw text comes out as it is, and each character leads back to its line and column', () =>
  check(joined(['{{', '}}', '{%', '{#', ' ', 'é', '\n', '\r\n', 'x'], ''), async (text) => {
    const source = await renderSource(`{% raw %}${text}{% endraw %}`);
    assert.equal(source.text, text.replaceAll('\r\n', '\n'));
    for (const { 0: character, index } of source.text.matchAll(/./g)) {
      const { sourceLine, column } = source.locate(index);
      assert.equal(sourceLine[column - 1], character);
    }
  }));

test('sums and products of ints are exact, and group as in arithmetic', () =>
  check(fc.tuple(fc.bigInt(), fc.bigInt({ min: -99n, max: 99n }), fc.maxSafeInteger()), async ([a, b, c]) => {
    assert.equal(await render(`{{ ${a} - ${b} * ${c} + ${b} }}`), String(a - b * BigInt(c) + b));
  }));
