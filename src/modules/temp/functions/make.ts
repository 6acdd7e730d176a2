import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import type { Host } from '../../../engine/host/host.ts';

const args = {
  suffix: arg.string('The end of the name.').default(''),
  prefix: arg.string('The start of the name.').default('tmp'),
  parent: arg.string('The folder to make it in. Without one, it is removed when the run ends.'),
};

async function freshPath(host: Host, { suffix, prefix, parent }: ArgValues<typeof args>): Promise<string> {
  return path.posix.join(parent ?? (await host.temporaryFolder()), prefix + randomBytes(8).toString('hex') + suffix);
}

export const dir = defineFunction({
  effect: 'changes',
  mayOnlyRead: true,
  summary: 'Make a private temporary folder, and return its path.',
  args,
  async run(given, { host }) {
    const folder = await freshPath(host, given);
    await host.mkdir(folder, { mode: 0o700 });
    return folder;
  },
});

export const file = defineFunction({
  effect: 'changes',
  mayOnlyRead: true,
  summary: 'Make a private, empty temporary file, and return its path.',
  args,
  async run(given, { host }) {
    const made = await freshPath(host, given);
    await host.write(made, Buffer.alloc(0), { mode: 0o600 });
    return made;
  },
});
