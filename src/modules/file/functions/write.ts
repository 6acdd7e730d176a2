import { str } from '../../../base/python/repr.ts';
import { encodeText } from '../../../base/python/text.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction, type FunctionDefinition } from '../../../engine/context/define-function.ts';
import type { Host } from '../../../engine/host/host.ts';
import { retryEdit } from '../../../engine/host/retry-edit.ts';
import { joinLines } from '../../../system/files/lines.ts';
import { expandHome, followLinks } from '../../../system/files/paths.ts';
import { editDiff } from '../../../system/files/plan-edit.ts';
import { readExistingTextFile, readTextFile } from '../../../system/files/text-file.ts';
import { filePattern, readForPattern, replaceArgs, replaceText } from '../replace.ts';
import { timeArgs, touchFile } from '../touch.ts';
import { pathArg } from './path-args.ts';

function lineWriter(
  summary: string,
  verb: string,
  save: (host: Host, path: string, text: string) => Promise<void>,
): FunctionDefinition {
  return defineFunction({
    effect: 'changes',
    summary,
    args: { path: pathArg, args: arg.strings('The lines, in place of those given by position.') },
    positional: 1,
    rest: 'The lines.',
    async run({ path, args }, { host }, { rest }) {
      const lines = args ?? rest.map(str);
      const file = await expandHome(host, path);
      await retryEdit(() => save(host, file, joinLines(lines)));
      return `${verb} ${lines.length} lines to "${file}"`;
    },
  });
}

export const write = lineWriter('Replace the contents of a file with lines.', 'Wrote', async (host, path, text) => {
  await host.write((await followLinks(host, path)).file, encodeText(text));
});

export const append = lineWriter('Add lines at the end of a file that exists.', 'Wrote', async (host, path, text) => {
  await (await readExistingTextFile(host, path)).append(text);
});

export const prepend = lineWriter('Add lines at the start of a file.', 'Prepended', async (host, path, text) => {
  const file = await readTextFile(host, path);
  await file.save(text + file.text);
});

export const replace = defineFunction({
  effect: 'changes',
  summary: 'Replace what a regular expression matches in a file, and give the diff.',
  args: {
    path: pathArg,
    ...replaceArgs,
    dry_run: arg.flag('Change nothing.'),
    search_only: arg.flag('Change nothing, and say whether the pattern matches.'),
    preserve_inode: arg.flag('Has no effect: a file with several names always keeps them.', true),
  },
  positional: 10,
  run: (args, { host }) =>
    retryEdit(async () => {
      const file = await readForPattern(host, await expandHome(host, args.path), args);
      if (!file) return false;
      if (args.search_only) return Boolean(filePattern(args.pattern, args.flags).search(file.text));
      const text = replaceText(file.text, args);
      if (text === file.text) return args.show_changes && '';
      if (!args.dry_run) await file.save(text, args.backup);
      return editDiff(file, text, args.show_changes);
    }),
});

export const touch = defineFunction({
  effect: 'changes',
  summary: 'Make an empty file, or set the times of one that exists.',
  args: { name: pathArg, ...timeArgs },
  async run(args, { host }) {
    const name = await expandHome(host, args.name);
    await retryEdit(async () => touchFile(host, await followLinks(host, name), args));
    return true;
  },
});
