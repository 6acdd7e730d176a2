import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PyFunction } from '../../src/base/python/value.ts';
import { render } from '../support/jinja.ts';

// Each expected text is what Jinja 3.1 prints with Salt's filters.
const EXPRESSIONS = {
  numbers: [
    ['7 // -2, -7.5 // 2, -7 % 3, 10 ** -5, 2 ** 70 // 3', '(-4, -4.0, 2, 1e-05, 393530540239137101141)'],
    ["0.125 | round(2), 2.5 | round, 1250 | round(-2), '0x1f' | int(0, 0), '1_0' | int", '(0.12, 2.0, 1200, 31, 10)'],
    ["'1.5G' | human_to_bytes, '2kb' | human_to_bytes(handle_metric=true)", '(1610612736, 2000)'],
  ],
  formatting: [
    ["'%-6.2f|%+05d|%#x|%10.3e|%g' % (2.675, 42, 255, 12345.678, 1e-5)", '2.67  |+0042|0xff| 1.235e+04|1e-05'],
    [
      "'{:08,.1f}|{:_b}|{:*^7.2s}|{:.3}|{:.0f}'.format(1234.56, 255, 'abc', 100.0, 0.5)",
      '01,234.6|1111_1111|**ab***|1e+02|0',
    ],
    ["'{0:{1}} {a[0]} {b.c!r}'.format(1, 4, a=[7], b={'c': 'd'})", "   1 7 'd'"],
    [
      "'a well-known lazy--dog supercalifragilistic' | wordwrap(9, wrapstring='|')",
      'a well-|known|lazy--dog|supercali|fragilist|ic',
    ],
    [
      "{'b': 'word ' * 17, 'a': (1,)} | pprint",
      "{'a': (1,),\n 'b': 'word word word word word word word word word word word word word word '\n      'word word word '}",
    ],
  ],
  strings: [
    [
      "' a b  c '.rsplit(None, 1), 'aaa'.rsplit('aa'), 'ab'.replace('', '-', 2), 'a😀b'.center(6, '.')",
      "([' a b', 'c'], ['a', ''], '-a-b', '.a😀b..')",
    ],
    [
      "'abc'.translate(''.maketrans('ab', 'xy', 'c')), 'a\\tb'.expandtabs(4), 'a b'.encode().split()",
      "('xy', 'a   b', [b'a', b'b'])",
    ],
    [
      "'(http://a.com/x_(y)), me@c.io' | urlize",
      '(<a href="http://a.com/x_(y)" rel="noopener">http://a.com/x_(y)</a>), <a href="mailto:me@c.io">me@c.io</a>',
    ],
  ],
  collections: [
    [
      "{'a': 1, 'b': 2}.keys() - ['a'], (2, 1) | union((2, 3)), {'a': 1}.keys() | intersect(['a'])",
      "({'b'}, {1, 2, 3}, ['a'])",
    ],
    [
      "[1, 2, 3] | combinations(2) | list, 'ab' | product('c') | list, [1, 2] | zip_longest('a', fillvalue=0) | list",
      "([(1, 2), (1, 3), (2, 3)], [('a', 'c'), ('b', 'c')], [(1, 'a'), (2, 0)])",
    ],
    [
      "{'a': 1} | compare_dicts({'a': 2}), [1, 2] | compare_lists([2, 3])",
      "({'a': {'old': 1, 'new': 2}}, {'new': [3], 'old': [1]})",
    ],
    [
      "range(10) | list | random_shuffle(seed='5'), range(100) | list | random_sample(4, seed='work')",
      '([3, 6, 9, 2, 5, 1, 0, 8, 4, 7], [42, 99, 52, 2])',
    ],
    [
      "{'r': {'a': 1, 'kid': [{'n': 'x<'}, {'n': 2}]}} | xml",
      '<?xml version="1.0" ?>\n<r a="1">\n <kid n="x&lt;"/>\n <kid n="2"/>\n</r>\n',
    ],
  ],
  addresses: [
    [
      "['::1', '10.0.0.1/255.0.0.0', 'x', '01.2.3.4'] | ipaddr, '2001:DB8:0:0:1:0:0:1' | ipwrap",
      "(['10.0.0.1/8', '::1'], '[2001:db8::1:0:0:1]')",
    ],
    [
      "'10.0.0.1/30' | network_hosts, 'fd00::/64' | network_size, '8.8.8.8' | is_ip('private')",
      "(['10.0.0.1', '10.0.0.2'], 18446744073709551616, False)",
    ],
  ],
  queries: [
    [
      "[{'a': [1, 2]}, {}, {'a': [3]}] | json_query('[[*].a, [1:].a, [].a[], [?a].a[0]]')",
      '[[[1, 2], [3]], [[3]], [1, 2, 3], [1, 3]]',
    ],
    [
      "{4.2: {true: {none: 'x'}}} | traverse('4.2:on:None'), {'a:b': 1} | traverse(['a:b']), 1 | traverse([])",
      "('x', 1, 1)",
    ],
    ["{10: 'x'} | traverse('1_0'), {none: 'x'} | traverse(''), {} | traverse('<<')", '(None, None, None)'],
    ["[{'n': 'a', 'v': 0}, {'n': 'b', 'v': 2}] | json_query('[?v > `0`].{name: n}')", "[{'name': 'b'}]"],
    ["{'x': {'l': [2, 1]}, 'y': {'l': [3]}} | json_query('sort(*.l[]) | [-1]')", '3'],
  ],
};

const TEMPLATES = [
  [
    'a loop tests its condition as it goes',
    '{% set seen = [] %}{% for x in [1, 1, 2, 1] if x not in seen %}{% do seen.append(x) %}{{ x }}{% endfor %}',
    '12',
  ],
  [
    'a generator is read once',
    '{% set g = [1, 2, 3] | select %}{{ g | first }}{{ g | list }}{{ g | list }}',
    '1[2, 3][]',
  ],
  [
    'a colon may come before a body',
    '{% if 0: %}a{% else: %}b{% endif %}{% for x in 1, 2: %}{{ x }}{% endfor %}',
    'b12',
  ],
  [
    'continue leaves a filter block',
    "{% for x in 'ab' %}{% filter upper %}{{ x }}{% if loop.first %}{% continue %}{% endif %}{% endfilter %}.{% endfor %}",
    'B.',
  ],
  [
    'autoescape spares what is safe',
    "{% autoescape true %}{% macro m(a) %}<{{ a }}>{% endmacro %}{{ m('&') }}{{ '<' | e }}{{ ['<', '>' | safe] | join }}{% endautoescape %}",
    '<&amp;>&lt;&lt;>',
  ],
  ['a filter that does not exist may stand under a false condition', '{% if false %}{{ 1 | nope }}{% endif %}ok', 'ok'],
  ['every line end becomes a newline', "a\r\n{{ 'b\r\nc' }}\rd\r\n", 'a\nb\nc\nd'],
];

for (const [topic, rows] of Object.entries(EXPRESSIONS)) {
  test(`expressions: ${topic}`, async () => {
    for (const [expression, expected] of rows) assert.equal(await render(`{{ ${expression} }}`), expected, expression);
  });
}

for (const [name, template, expected] of TEMPLATES) {
  test(name, async () => assert.equal(await render(template), expected));
}

test('delimiters, line ends and the last newline can be set', async () => {
  const environment = {
    block_start_string: '<%',
    block_end_string: '%>',
    variable_start_string: '${',
    variable_end_string: '}',
    newline_sequence: '\r\n',
    keep_trailing_newline: true,
  };
  assert.equal(await render("<% if 1 %>${ {'a': 1}.a } {{ x }}<% endif %>\n", { environment }), '1 {{ x }}\r\n');
});

test('with allow_undefined, what is undefined is empty and false', async () => {
  const template = '[{{ x }}]{% for y in x %}y{% endfor %}{{ not x }}';
  assert.equal(await render(template, { environment: { allow_undefined: true } }), '[]True');
});

test('to_bool takes what is undefined for false, and warns', async () => {
  const warnings = [];
  assert.equal(await render('{{ x | to_bool }}', { warn: ({ message }) => warnings.push(message) }), 'False');
  assert.deepEqual(warnings, ["'x' is undefined, so it counts as false"]);
});

test('a call may wait anywhere, and learns where it is written', async () => {
  const lines = [];
  const slow = new PyFunction('slow', async ([value], _keywords, site) => {
    lines.push(site().line);
    return value;
  });
  const template =
    '{% macro m(x) %}{{ slow(x) }}{% endmacro -%}\n{% for x in [1, 0, 2, 0] if slow(x) %}{{ m(x) }}{{ loop.last }}{% endfor %}';
  assert.equal(await render(template, { variables: { slow } }), '1False2True');
  assert.deepEqual(lines, [2, 1, 2, 2, 1, 2]);
});

test('filters that read files ask the target', async () => {
  const callFunction = async (fn, [path]) =>
    fn === 'file.read' ? Buffer.from(path === '/bin' ? '\0' : 'text') : path !== '/gone';
  const template = "{{ ['/txt', '/bin', '/gone'] | map('is_text_file') | list }}";
  assert.equal(await render(template, { callFunction }), '[True, False, False]');
});

test('no JavaScript property is within reach', async () => {
  for (const holder of ["''", '[]', '{}', '1', 'range', 'range(1)', 'namespace()', 'cycler(1)', "''.split", 'self']) {
    for (const name of ['constructor', '__proto__', 'toString', 'typeName', '__class__']) {
      const template = `{{ (${holder}).${name} is defined or (${holder})['${name}'] is defined or '${name}' is filter }}`;
      assert.equal(await render(template), 'False', template);
    }
  }
});

test('a loop over a dict sees values that change, and refuses keys that do', async () => {
  const loop = (head, body) => render(`{% set d = {'a': 1, 'b': 2} %}{% for ${head} %}${body}{% endfor %}`);
  const change = "{% do d.update({'b': 9}) %}";
  assert.equal(await loop('k, v in d.items()', `${change}{{ v }}`), '19');
  assert.equal(await loop('v in d.values()', `{{ loop.length }}${change}{{ v }} `), '21 29 ');
  assert.equal(await loop('k, v in d.items() | list', `${change}{% do d.update({v: 0}) %}{{ v }}`), '12');
  await assert.rejects(loop('k in d', '{% do d.pop(k) %}'), /dictionary changed size during iteration/);
  await assert.rejects(loop('k in d', "{% do d.update({k ~ 'x': d.pop(k)}) %}"), /dictionary keys changed/);
});
