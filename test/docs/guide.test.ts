import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { execa } from 'execa';
import { openCopy, variablesFor } from '../support/ordinary-user.ts';
import { PROJECT } from '../support/qctl.ts';

const PAGE = fs.readFileSync(`${PROJECT}/docs/guide.md`, 'utf8');
/** Where the page supposes that its reader starts. */
const HOME = '/home/ada';
const NEXT = '--- next command ---';

/** Each block of the page is a file, with its path above it, or commands, each with some of the lines that it prints. */
function stepsOf(page) {
  return [...page.matchAll(/^(?:`(.+)`:\n\n)?```(\w*)\n([^]*?)^```$/gm)].flatMap(([, file, language, text]) => {
    if (file) return [{ command: `cat > ${file} <<'END'\n${text}END`, shown: [] }];
    assert.equal(language, 'console', `this block would not be run:\n${text}`);
    return text
      .split(/^\$ /m)
      .slice(1)
      .map((step) => step.split('\n').filter((line) => line !== '' && line !== '...'))
      .map(([command, ...shown]) => ({ command, shown }));
  });
}

test('every command of the guide does what the page says', async (t) => {
  const home = openCopy('dist');
  fs.mkdirSync(`${home}/bin`);
  fs.symlinkSync(`${home}/dist/qctl.js`, `${home}/bin/qctl`);
  const env = { PATH: `${home}/bin:${process.env.PATH}`, ...variablesFor(home) };
  const shell = (script) => execa('sh', ['-ec', `exec 2>&1\n${script}`], { cwd: home, env, reject: false });
  t.after(() => fs.existsSync(`${home}/box`) && shell('qctl sandbox destroy box'));

  const steps = stepsOf(PAGE);
  const { exitCode, stdout } = await shell(steps.map(({ command }) => command).join(`\necho '${NEXT}'\n`));
  assert.equal(exitCode, 0, stdout);
  const outputs = stdout.replaceAll(home, HOME).split(NEXT);
  assert.equal(outputs.length, steps.length);
  steps.forEach(({ command, shown }, index) => {
    const lines = outputs[index].split('\n');
    const wanted = lines.filter((line) => shown.includes(line) || line.includes('warning:'));
    assert.deepEqual(new Set(wanted), new Set(shown), `${command}\n${outputs[index]}`);
  });
  assert.match(fs.readFileSync(`${home}/formulas/notes/README.md`, 'utf8'), /^# notes[^]*notes:topics/);
});
