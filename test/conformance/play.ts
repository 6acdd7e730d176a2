import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { inRunOrder, tree, writeFiles } from '../support/qctl.ts';

const VARYING = new Set([
  'start_time',
  'duration',
  'pid',
  '__run_num__',
  '__state_ran__',
  '__saltfunc__',
  'skip_watch',
]);

/** The cases of a file's text, each a list of steps. A run's `want` section is folded into the run. */
export function parseCases(text) {
  const cases = [];
  for (const [index, line] of text.split(/(?<=\n)/).entries()) {
    const caseName = /^=== (\S+)\n$/.exec(line)?.[1];
    const title = /^-- (.+) --\n$/.exec(line)?.[1];
    const steps = cases.at(-1)?.steps;
    if (caseName) cases.push({ name: caseName, steps: [] });
    else if (title === 'want') steps.at(-1).want = '';
    else if (title) steps?.push({ title, body: '', index });
    else if (steps?.length) steps.at(-1)['want' in steps.at(-1) ? 'want' : 'body'] += line;
  }
  return cases;
}

export const readCases = (name) =>
  parseCases(fs.readFileSync(path.join(import.meta.dirname, 'cases', `${name}.cases`), 'utf8'));

/** The `out` of a recording: states as a list in run order, without what varies; other data as it is. */
export function comparable(value) {
  const states = Object.entries(value ?? {});
  if (states.length === 0 || states.some(([, state]) => state?.__run_num__ === undefined)) return value;
  const steady = (changes) => JSON.parse(JSON.stringify(changes, (key, item) => (VARYING.has(key) ? undefined : item)));
  return inRunOrder(states.map(([key, state]) => ({ ...state, key }))).map(({ key, result, changes }) => ({
    state: key,
    result,
    changes: steady(changes),
  }));
}

function describeFiles(root, below = '') {
  return fs.readdirSync(path.join(root, 'out', below), { withFileTypes: true }).flatMap((entry) => {
    const name = path.join(below, entry.name);
    const file = path.join(root, 'out', name);
    if (entry.isSymbolicLink()) return [[name, `-> ${fs.readlinkSync(file)}`]];
    const mode = (fs.statSync(file).mode & 0o7777).toString(8);
    if (entry.isDirectory()) return [[name, `${mode}/`], ...describeFiles(root, name)];
    return [[name, `${mode} ${fs.readFileSync(file, 'utf8')}`]];
  });
}

function withoutTimes(text) {
  return text
    .replace(/\d\d:\d\d:\d\d\.\d+/g, 'TIME')
    .replace(/ +[\d.]+ +m?s$/gm, ' N ms')
    .replace(/(?<=pid:\n +)\d+/g, 'N');
}

/**
 * Takes a case's steps, and yields each run with what came of it. `run(argv, options)` stands for salt-call, and takes
 * and gives what execa does.
 */
export async function* play(steps, run) {
  const { root } = tree();
  const env = { ROOT: root, LC_ALL: 'C.UTF-8', TZ: 'UTC', NO_COLOR: '1' };
  const options = { cwd: root, env, reject: false, stripFinalNewline: false, stdin: 'ignore', timeout: 60_000 };
  const sh = (script) => execa('sh', ['-ec', script.replaceAll('@ROOT@', root)], options);
  const unrooted = (text) => text.replaceAll(root, '@ROOT@');

  for (const step of steps) {
    const { title, body } = step;
    const [, kind, args] = /^(run(?:-text|-fails)?) (.*)/.exec(title) ?? [];
    if (title === 'sh') assert.equal((await sh(body)).exitCode, 0, 'the set-up failed');
    else if (!kind) writeFiles(root, { [title]: body });
    if (!kind) continue;

    const format = kind === 'run-text' ? '--no-color' : '--out=json';
    const flags = `--config-dir="$ROOT/etc/salt" --retcode-passthrough ${format}`;
    const words = (await sh(`printf '%s\\0' ${flags} ${args}`)).stdout.split('\0').slice(0, -1);
    const { exitCode, stdout, stderr } = await run(words, options);
    const said = unrooted(stdout + stderr);
    for (const [, rule, text] of body.matchAll(/^(says|never): (.*)$/gm)) {
      assert.equal(said.includes(text), rule === 'says', `${rule}: ${text}\n${said}`);
    }
    const got = { ok: exitCode === 0 };
    if (kind === 'run') got.out = comparable(JSON.parse(unrooted(stdout)).local);
    if (kind === 'run-text') got.text = withoutTimes(unrooted(stdout)).split(/[^\S\n]*\n/);
    const files = describeFiles(root).map(([name, entry]) => [name, unrooted(entry)]);
    if (files.length > 0) got.tree = Object.fromEntries(files);
    yield { step, got };
  }
}
