import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { execa } from 'execa';
import { inRunOrder, PROJECT, temporaryFolder, tree, writeFiles } from '../support/qctl.ts';
import { examplesOf, inBase } from './examples.ts';

const outcomes = ({ value }) =>
  inRunOrder(value).map(({ result, changes }) => [result, Object.keys(changes).length > 0]);

test("the manual's SLS, state and function work together", async () => {
  const { root, run, json } = tree({
    ...examplesOf('extending.md'),
    'srv/salt/top.sls': "base: {'*': ['notes.l*']}",
    'srv/pillar/top.sls': "base: {'*': [notes]}",
    'srv/pillar/notes.sls.ts': "export default () => ({ notes: { folder: '@ROOT@/out/n', topics: ['a', 'b'] } });",
  });
  assert.deepEqual(outcomes(await json('state.apply', 'test=True')), Array(3).fill([null, true]));
  assert.deepEqual(fs.readdirSync(`${root}/out`), []);
  assert.deepEqual(outcomes(await json('state.apply')), Array(3).fill([true, true]));
  assert.equal(fs.readFileSync(`${root}/out/n/latest-note`, 'utf8'), 'b on work\n');
  assert.deepEqual(outcomes(await json('state.apply')), Array(3).fill([true, false]));
  assert.equal((await json('text.slug', 'A B', 'joiner=_')).value, 'a_b');
  assert.match((await run('doc', 'link.symlink')).stdout, /Keep a symbolic link[^]*Where the link points/);
});

test("the manual's examples type-check against the package, and a typo does not", async () => {
  const root = temporaryFolder();
  const tsc = (...args) => execa(`${PROJECT}/node_modules/.bin/tsc`, args, { cwd: root, reject: false });
  const compilerOptions = { strict: true, noEmit: true, module: 'nodenext', types: ['node'], skipLibCheck: true };
  writeFiles(root, {
    ...examplesOf('extending.md', 'tree'),
    'tree/typo.ts': `import { arg, defineFunction } from 'qctl';
      export const f = defineFunction({ summary: '', args: { m: arg.dict('').required() },
        run: ({ m }, { pillar }) => [m.key ?? null, pillar.key ?? null,
          m.size.toFixed()] });`,
    'tsconfig.json': JSON.stringify({ compilerOptions, include: ['tree'] }),
    'node_modules/qctl/package.json': fs.readFileSync(`${PROJECT}/package.json`),
  });
  fs.symlinkSync(`${PROJECT}/node_modules/@types`, `${root}/node_modules/@types`);
  await tsc('-p', `${PROJECT}/.config/tsconfig.types.json`, '--outDir', `${root}/node_modules/qctl/dist/types`);
  const { stdout } = await tsc();
  assert.deepEqual([...new Set(stdout.match(/^\S+\(\d+/gm))], ['tree/typo.ts(4'], stdout);
});

test('code gets plain data, imports and functions, and what it prints stays off stdout', async () => {
  const { json } = tree({
    ...inBase({
      'lib/data.json': '\ufeff{"n": 2}\r\n',
      'lib/twice.ts': "import data from './data.json';\r\nexport const twice = (n: number): number => n * data.n;",
      'plain.sls': 'first: test.nop',
      'outer.sls': 'include: [{mid: {defaults: {n: 4}}}]\nextend: {own: {echo.args: [{map: {a: [1.5]}}]}}',
      'mid.sls.ts': `import { basename } from 'node:path';
        import { twice } from './lib/twice';
        export default async ({ sls, saltenv, defaults, call, pillar }) => {
          console.log('my', pillar.password);
          process.stdout.write('raw');
          const list = [sls, saltenv, basename('/a/b'), twice(defaults.n), await call('echo.all', [1], { k: [2] })];
          return { include: ['plain'], gone: undefined, own: { 'echo.args': [{ list }, { require: ['first'] }] },
            viaModule: { 'module.run': [{ 'echo.all': ['x'] }] } };
        };`,
    }),
    'srv/user_salt/_states/echo.ts': `export const args = defineState({
      summary: 'Echo.', args: { list: arg.list('L'), map: arg.dict('M') },
      plan: ({ list, map }, { grains }) => unchanged(JSON.stringify([list, map, grains.id])) });`,
    'srv/user_salt/_modules/echo.ts': `export const all = defineFunction({
      summary: 'Echo.', args: {}, rest: 'R', keywords: 'K', run: (_args, _context, extras) => extras });`,
  });
  const { value, stderr } = await json('state.apply', 'outer', 'pillar={password: hunter22}');
  const [, own, viaModule] = inRunOrder(value);
  const extras = { rest: [1], keywords: { k: [2] } };
  assert.deepEqual(JSON.parse(own.comment), [['mid', 'base', 'b', 8, extras], { a: [1.5] }, 'work']);
  assert.deepEqual(viaModule.changes, { 'echo.all': { rest: ['x'], keywords: {} } });
  assert.equal(stderr, 'warning: mid.sls.ts: my ********\nwarning: mid.sls.ts: raw');
});

const BROKEN_SLS = [
  ['const a: number = ;', /:1:19: syntax error: Unexpected token\n +1 \| const a/],
  ['let a: string;\nlet b: 1; let a: 2;', /:2:15: syntax error: .*already been declared/],
  ['await 1;', /:1:1: syntax error: await is only allowed/],
  ['export default (c: { pillar: object }) => c.pillar.a.b;', /:1:54: TypeError: .*reading 'b'/],
  ["import { f } from './lib.ts';\nexport default () => f();", /lib\.ts:1:38: no\n[^]*reached from .*\.sls\.ts:2:/],
  ["import { g } from './lib.ts';\nexport default () => g();", /:2:22: '\.\/lib\.ts' has no export 'g'/],
  ["\nimport x from 'lodash'; x();", /:2:\d+: cannot import 'lodash'/],
  ["import 'fs';", /Write 'node:fs'/],
  ["import '../../../etc/salt/x.json';", /has no such file/],
  ["export default async ({ call }) => {\n  await call('test.pign');\n};", /:2:9: .*'test\.pign'[^]*test\.ping/],
  ["export default ({ call }) => ({ a: [call('test.ping')] });", /holds a Promise at 'a:0'[^]*await is missing/],
  ['export default () => { const a = {}; a.a = a; return a; };', /nested more than 100/],
  ['export default () => {};', /what the SLS returns is undefined/],
  ['export default () => new Promise(() => {});', /nothing will settle/],
  [
    "export default () => new Promise((end) => {\n  setInterval(() => {}, 9);\n  setTimeout(() => { end({}); throw new Error('late'); });\n});",
    /:3:37: late/,
  ],
  ['export const a = 1;', /default export .* must be a function/],
  ['export default () => process.exit(0);', /:1:30: process\.exit/],
  ['export default () => ({\n  a: 3,\n});', /:2:3: ID 'a' .* is not a dictionary/],
];

test('errors give the place that the user wrote, and no stack', async () => {
  const files = Object.fromEntries(BROKEN_SLS.map(([text], index) => [`s${10 + index}.sls.ts`, text]));
  const lib = "export const f = (): void => { throw new Error('no'); };";
  const { value, exitCode } = await tree(inBase({ ...files, 'lib.ts': lib })).json('state.apply', 's*');
  assert.equal(exitCode, 1);
  assert.equal(value.length, BROKEN_SLS.length);
  BROKEN_SLS.forEach(([, expected], index) => assert.match(value[index], expected));
  assert.doesNotMatch(value.join('\n'), /^\s+at |qctl-tree/m);
});

test('a faulty module fails only the states that use it', async () => {
  const state = (plan, more = "summary: 'S', args: { n: arg.integer('N') }") =>
    `defineState({ ${more}, plan: ${plan} })`;
  const cases = [
    ['broken.x', /s\.sls:.*'broken\.x' is not available[^]*broken\.ts:1:14: syntax error/],
    ['own.nothing', /own\.ts: a plan must return/],
    ['own.eager', /second argument of change/],
    ['own.unawaited', /own\.ts:3:\d+: .*missing\/file/],
    ['own.bare', /needs a 'summary'/],
    ['own.helper', /'helper' is not made with defineState/],
    ['own.fnie', /Did you mean 'own\.fine'/],
    ['own.fine: [{n: x}]', /'n' must be a whole number/],
    ['own.fine', /^fine$/],
    ['test.nop', /^replaced$/],
    ['test.succeed_without_changes', /^Success/],
  ];
  const { json } = tree(
    inBase({
      's.sls': cases.map(([fn], index) => `s${index}: {${fn.includes(':') ? fn : `${fn}: []`}}`).join('\n'),
      '_states/broken.ts': 'export const = 1;',
      '_states/unused.ts': "console.log('ran');",
      '_states/test.ts': `export const nop = ${state("() => unchanged('replaced')")};`,
      '_states/own.ts': [
        `export const nothing = ${state('() => {}')};`,
        `export const eager = ${state('() => change({ a: 1 }, 5)')};`,
        `export const unawaited = ${state("(_, { host }) => change({ a: 1 }, () => { host.read('@ROOT@/missing/file'); })")};`,
        `export const bare = ${state('() => {}', 'args: {}')};`,
        'export const helper = 1;',
        `export const fine = ${state("() => unchanged('fine')")};`,
      ].join('\n'),
    }),
  );
  const { value, stderr } = await json('state.apply', 's');
  const results = inRunOrder(value);
  cases.forEach(([, expected], index) => assert.match(results[index].comment, expected));
  assert.deepEqual(
    results.map(({ result }) => result),
    [...Array(8).fill(false), true, true, true],
  );
  assert.doesNotMatch(stderr, /unused/);
});
