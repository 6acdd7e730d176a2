import assert from 'node:assert/strict';
import { test } from 'node:test';
import { decode, encode } from '../../src/base/python/codecs.ts';
import { formatIp, parseIp } from '../../src/base/python/ipaddress.ts';
import { render } from '../support/jinja.ts';
import { askPython } from '../support/python.ts';

const numbered = (prefix, numbers) => numbers.map((number) => `${prefix}${number}`);
const SINGLE_BYTE = [
  ...['ascii', 'US-ASCII', 'latin-1', 'KOI8-R', 'koi8_u', 'mac_roman', 'windows-1252'],
  ...numbered('latin', [2, 3, 4, 5, 6, 8, 9, 10]),
  ...numbered('ISO-8859-', [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 13, 14, 15, 16]),
  ...numbered('cp', [437, 720, 737, 775, 850, 852, 855, 857, 858, 860, 862, 866, 869]),
  ...numbered('cp125', [0, 1, 2, 3, 4, 6, 7, 8]),
];
const UNICODE = ['utf-8', 'utf-8-sig', 'utf-16', 'utf-16-le', 'UTF-16BE', 'utf-32', 'utf-32-le', 'utf_32_be'];
const EAST_ASIAN = ['shift_jis', 'cp932', 'euc-jp', 'euc-kr', 'gbk', 'gb18030', 'big5'];
const MANY = String.fromCodePoint(...Array(0x2700).keys(), 0x1f642);
const BYTES = Buffer.from([...Array(256).keys()]).toString('hex');

async function sameAsPython(program, cases, answer) {
  const expected = askPython(program, cases);
  for (const [i, each] of cases.entries()) {
    assert.equal(await answer(...each).catch(() => null), expected[i], `${each.slice(1)}`);
  }
}

test("text is encoded as by Python's str.encode", () =>
  sameAsPython(
    'def answer(text, *how): return text.encode(*how).hex()',
    [
      ...[...SINGLE_BYTE, ...UNICODE].map((name) => [MANY, name, 'ignore']),
      ...EAST_ASIAN.map((name) => ['a日本', name, 'strict']),
      ...['strict', 'replace', 'backslashreplace', 'xmlcharrefreplace'].flatMap((errors) =>
        ['ascii', 'cp1252', 'utf-8'].map((name) => ['aé€\x81🙂\ud800', name, errors]),
      ),
      ...['hex', 'base64', 'nonsense'].map((name) => ['ab', name]),
    ],
    async (...args) => (await encode(...args)).toString('hex'),
  ));

test("bytes are decoded as by Python's bytes.decode", () =>
  sameAsPython(
    'def answer(data, *how): return bytes.fromhex(data).decode(*how)',
    ['strict', 'ignore', 'replace'].flatMap((errors) => [
      ...[...SINGLE_BYTE, 'utf-8'].map((name) => [BYTES, name, errors]),
      ...['utf-8', 'utf-8-sig'].map((name) => ['efbbbf61e282', name, errors]),
      ...['utf-16', 'utf-16-le'].map((name) => ['fffe6100', name, errors]),
    ]),
    async (data, ...how) => decode(Buffer.from(data, 'hex'), ...how),
  ));

const QUERIES = [
  ["{'a': 2.0, 'b': 2 ** 64}", '[a, b, constructor]', '[2.0, 18446744073709551616, None]'],
  ["{'443': 'x', '80': 'y'}", '[keys(@), *]', "[['443', '80'], ['x', 'y']]"],
  ['[10, 9]', 'sort(@)', '[9, 10]'],
  ["['a', 'B', 'c']", '[max(@[:2]), [?@ > `a`], [::-1]]', "['a', ['c'], ['c', 'B', 'a']]"],
  ["[{'n': 2}, {'n': 0}]", 'sort_by(@, &n)[?n <= `2` && !x].n', '[0, 2]'],
];
for (const [data, query, expected] of QUERIES) {
  test(`json_query keeps Python's values in ${query}`, async () =>
    assert.equal(await render(`{{ ${data} | json_query('${query}') }}`), expected));
}

test('a filter that loads its library works in map, and a bad query is an error', async () => {
  assert.equal(
    await render("{{ [{'a': 'é'}] | map('json_query', 'a') | map('to_bytes', 'cp850') | list }}"),
    "[b'\\x82']",
  );
  await assert.rejects(render("{{ {} | json_query('a[') }}"), /bad JMESPath query 'a\['/);
  await assert.rejects(render("{{ {} | json_query('sys-net') }}"), /no arithmetic/);
});

test("addresses are read and written as by Python's ipaddress", () =>
  sameAsPython(
    'import ipaddress\ndef answer(text): return str(ipaddress.ip_address(text))',
    [
      ':: ::1 1:: 0:0:1:0:0:0:1:0 1:0:1:0:1:0:1:0 ::2:3:4:5:6:7:8 1:2:3:4:5:6:7:: A::00B 1::1.2.3.4',
      '1::2::3 1:2 10.0.0.1 010.0.0.1 1.2.3 256.0.0.0',
    ].flatMap((texts) => texts.split(' ').map((text) => [text])),
    async (text) => formatIp(parseIp(text)),
  ));
