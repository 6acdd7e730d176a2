import { compilePattern, RE } from '../../../base/python/regex.ts';
import { str } from '../../../base/python/repr.ts';
import { strip } from '../../../base/python/strings.ts';
import { decodeText } from '../../../base/python/text.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import type { Host } from '../../../engine/host/host.ts';
import { linesOf } from '../../../system/files/lines.ts';
import { expandHome, statOf } from '../../../system/files/paths.ts';
import { assertFitsInMemory } from '../../../system/files/payload.ts';
import { expandGlob } from '../glob.ts';
import { filePattern, ignoreIfMissingArg, patternArg, readForPattern, searchArgs } from '../replace.ts';
import { existing, pathArg } from './path-args.ts';

async function bytesOf(host: Host, path: string): Promise<Buffer> {
  assertFitsInMemory(path, (await existing(host, path)).size);
  return host.read(await expandHome(host, path));
}

const plainText = (bytes: Buffer): string => decodeText(bytes).replace(/\r\n?/g, '\n');

export async function textIfAny(host: Host, path: string): Promise<string | undefined> {
  return (await statOf(host, path))?.kind === 'file' ? plainText(await bytesOf(host, path)) : undefined;
}

export const read = defineFunction({
  effect: 'reads',
  summary: 'The contents of a file.',
  args: { path: pathArg, binary: arg.flag('Give bytes, rather than text with plain newlines.') },
  async run({ path, binary }, { host }) {
    const bytes = await bytesOf(host, path);
    return binary ? bytes : plainText(bytes);
  },
});

export const search = defineFunction({
  effect: 'reads',
  summary: 'Whether a regular expression matches in a file.',
  args: {
    path: pathArg,
    pattern: patternArg,
    ...searchArgs,
    ignore_if_missing: ignoreIfMissingArg,
    multiline: arg.flag('Add MULTILINE to the flags.'),
  },
  async run(args, { host }) {
    const file = await readForPattern(host, await expandHome(host, args.path), args);
    return Boolean(file && filePattern(args.pattern, args.flags, args.multiline ? RE.MULTILINE : 0).search(file.text));
  },
});

export const contains = defineFunction({
  effect: 'reads',
  summary: 'Whether a file exists and holds a text.',
  args: { path: pathArg, text: arg.string('The text. Space around it is ignored.').required() },
  run: async ({ path, text }, { host }) => (await textIfAny(host, path))?.includes(text.trim()) ?? false,
});

export const contains_regex = defineFunction({
  effect: 'reads',
  summary: 'Whether a file exists and has a line that a regular expression matches.',
  args: {
    path: pathArg,
    regex: patternArg,
    lchar: arg.string('Characters to take off the start of each line.').default(''),
  },
  async run({ path, regex, lchar }, { host }) {
    const pattern = compilePattern(regex);
    return linesOf((await textIfAny(host, path)) ?? '').some((line) => pattern.search(strip(line, lchar, 'left')));
  },
});

export const grep = defineFunction({
  effect: 'reads',
  summary: 'Run grep on the files that match a glob.',
  args: { path: pathArg, pattern: arg.string("grep's pattern.").required() },
  rest: 'Options of grep, one each.',
  async run({ path, pattern }, { host }, { rest }) {
    const files = await expandGlob(host, path);
    const { pid, status, stdout, stderr } = await host.run([
      'grep',
      ...rest.map(str),
      '--',
      pattern,
      ...(files.length > 0 ? files : [path]),
    ]);
    return { pid, retcode: status, stdout: decodeText(stdout).trimEnd(), stderr: decodeText(stderr).trimEnd() };
  },
});
