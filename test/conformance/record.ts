// `npm run record`. docs/architecture.md has the format of a case.
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { parseCases, play } from './play.ts';

const USAGE = 'npm run record -- [--salt-call=PATH] [--only=PATTERN] FILE.cases...';

/** After a command in another root, Salt signals the processes that it finds there, which can be all of the machine's. */
const givesRoot = ({ title, body }) =>
  /^run.*\sroot=/.test(title) || (!title.startsWith('etc/') && /(- +|[[{,(] *)["']?root["']?(:\s|=)/.test(body));

/** A line for each key and for each item of a list, so that a recording diffs well. */
function wantOf(got) {
  const json = (value) => JSON.stringify(value);
  const lines = (value) =>
    Array.isArray(value) && value.length > 0 ? `[\n  ${value.map(json).join(',\n  ')}\n ]` : json(value);
  const entries = Object.entries(got).filter(([, value]) => value !== undefined);
  return `-- want --\n{${entries.map(([key, value]) => `"${key}": ${lines(value)}`).join(',\n ')}}\n`;
}

const countLines = (text) => text.split('\n').length - 1;

/** The file is written only once all its cases have run. */
async function record(file, program, only) {
  const text = fs.readFileSync(file, 'utf8').replace(/(?<!\n)$/, '\n');
  const cases = parseCases(text).filter(({ name }) => only.test(name));
  const results = [];
  for (const { name, steps } of cases) {
    try {
      if (steps.some(givesRoot)) throw new Error('it gives Salt a root argument, which can end every process here');
      for await (const { step, got } of play(steps, program)) {
        if (step.title.startsWith('run-fails') && got.ok) throw new Error(`'${step.title}' succeeded`);
        results.push({ step, got });
      }
    } catch (error) {
      throw new Error(`${file}: ${name}: ${error.message}`);
    }
  }
  const lines = text.split(/(?<=\n)/);
  for (const { step, got } of results.toReversed()) {
    const old = step.want === undefined ? 0 : 1 + countLines(step.want);
    lines.splice(step.index + 1 + countLines(step.body), old, wantOf(got));
  }
  if (cases.length > 0) fs.writeFileSync(file, lines.join(''));
  return cases.length;
}

try {
  const options = { 'salt-call': { type: 'string', default: 'salt-call' }, only: { type: 'string', default: '' } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  // npm runs a script in the project's folder, wherever it was called.
  const locate = (file) => path.resolve(process.env.INIT_CWD ?? '', file);
  const saltCall = values['salt-call'].includes('/') ? locate(values['salt-call']) : values['salt-call'];
  const program = (words, options) => execa(saltCall, ['--local', ...words], options);
  // Without this, a Salt that is missing would pass for one that fails.
  for await (const { got } of play([{ title: 'run-text test.ping', body: '' }], program)) {
    if (!got.ok) throw new Error(`${saltCall} does not run. Usage: ${USAGE}`);
  }
  process.umask(0o022);
  let count = 0;
  for (const file of positionals) count += await record(locate(file), program, new RegExp(values.only));
  if (count === 0) throw new Error(`there is no case to record. Usage: ${USAGE}`);
  console.log(`Cases recorded: ${count}`);
} catch (error) {
  console.error(`record: ${error.message}`);
  process.exitCode = 1;
}
