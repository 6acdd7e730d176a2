import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, describe, test } from 'node:test';
import { execaNode } from 'execa';
import { play, readCases } from './play.ts';

process.umask(0o022);
const resident = execaNode(`${import.meta.dirname}/resident.cjs`, { nodeOptions: [], buffer: { ipc: false } });
after(() => (resident.disconnect(), resident));

async function run(words, { cwd, env }) {
  await resident.sendMessage({ argv: ['--dom0-only', ...words], cwd, env });
  return resident.getOneMessage();
}

for (const file of fs.readdirSync(path.join(import.meta.dirname, 'cases'))) {
  describe(`conformance: ${file}`, () => {
    for (const { name, steps } of readCases(path.basename(file, '.cases'))) {
      test(name, { timeout: 60_000 }, async () => {
        for await (const { step, got } of play(steps, run)) assert.deepEqual(got, JSON.parse(step.want));
      });
    }
  });
}
