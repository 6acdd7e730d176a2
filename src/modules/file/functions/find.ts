import { posix } from 'node:path';
import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import type { Data } from '../../../base/python/data.ts';
import { fnmatch } from '../../../base/python/fnmatch.ts';
import { compilePattern, RE } from '../../../base/python/regex.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import type { Host } from '../../../engine/host/host.ts';
import { linesOf } from '../../../system/files/lines.ts';
import { isFolder } from '../../../system/files/paths.ts';
import { ownerNames } from '../../../system/files/permissions.ts';
import { walk, type WalkedFile } from '../../../system/files/walk.ts';
import { overlap } from '../../../system/overlap.ts';
import { expandGlob } from '../glob.ts';
import { parseSize } from '../size.ts';
import { existing } from './path-args.ts';
import { textIfAny } from './read.ts';

const findArgs = {
  path: arg.string('Where to look. It may be a glob.').required(),
  name: arg.string('A glob for the name.'),
  iname: arg.string('A glob for the name, in any case.'),
  regex: arg.string('A regular expression for the start of the name.'),
  iregex: arg.string('The same, in any case.'),
  type: arg.string('Any of the letters f, d and l. A link counts as what it leads to, unless that is missing.'),
  owner: arg.string('Users, by name or number, between commas.'),
  group: arg.string('Groups, by name or number, between commas.'),
  size: arg.string('A size such as 10k; with + at least, with - at most.'),
  mtime: arg.string('Changed within a time such as 1w2d or 3h; with - before it.'),
  grep: arg.string('A regular expression that a line of the file matches.'),
  mindepth: arg.integer('Skip what is less deep than this.').default(0),
  maxdepth: arg.integer('Look no deeper than this.'),
  print: arg
    .string('What to give for each: any of path, name, size, type, mode, mtime, user, group and md5.')
    .default('path'),
  delete: arg.unsupported('Use file.tidied.'),
  exec: arg.unsupported('Use cmd.run.'),
};

type FindArgs = ArgValues<typeof findArgs>;

const LETTERS = { file: 'f', directory: 'd', link: 'l', other: '?' };
const SECONDS: Readonly<Record<string, number>> = { w: 604_800, d: 86_400, h: 3600, m: 60, s: 1 };
const wordsOf = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);

function hasName(file: string, { name, iname, regex, iregex }: FindArgs): boolean {
  const base = posix.basename(file);
  return (
    (name === undefined || fnmatch(base, name)) &&
    (iname === undefined || fnmatch(base.toLowerCase(), iname.toLowerCase())) &&
    (regex === undefined || Boolean(compilePattern(regex).match(base))) &&
    (iregex === undefined || Boolean(compilePattern(iregex, RE.IGNORECASE).match(base)))
  );
}

function hasSize({ size }: WalkedFile, text: string): boolean {
  const bound = parseSize(text.replace(/^[+-]/, ''));
  if (bound === undefined) throw new QctlError(`file.find: invalid size '${text}'`);
  return text.startsWith('+') ? size >= bound : text.startsWith('-') ? size <= bound : size === bound;
}

function hasAge({ mtime }: WalkedFile, text: string): boolean {
  const spans = [...text.matchAll(/(\d+(?:\.\d+)?)\s*([wdhms]?)/g)];
  const since = spans.reduce(
    (time, [, amount, unit]) => time - Number(amount) * SECONDS[unit || 'd']!,
    Date.now() / 1000,
  );
  return text.startsWith('-') ? mtime <= since : mtime >= since;
}

async function qualifies(
  host: Host,
  entry: WalkedFile,
  { type, size, mtime, owner, group, grep }: FindArgs,
): Promise<boolean> {
  if (
    (type && !type.includes(LETTERS[entry.kind])) ||
    (size && !hasSize(entry, size)) ||
    (mtime && !hasAge(entry, mtime))
  )
    return false;
  const names = owner || group ? await ownerNames(host, entry) : undefined;
  const isAmong = (list: string | undefined, ...known: unknown[]): boolean =>
    !list || known.some((one) => wordsOf(list).includes(String(one)));
  if (!isAmong(owner, entry.uid, names?.user) || !isAmong(group, entry.gid, names?.group)) return false;
  return !grep || linesOf((await textIfAny(host, entry.path)) ?? '').some((line) => compilePattern(grep).search(line));
}

async function field(host: Host, entry: WalkedFile, word: string): Promise<Data> {
  if (word === 'path' || word === 'size' || word === 'mode') return entry[word];
  if (word === 'name') return posix.basename(entry.path);
  if (word === 'type') return LETTERS[entry.kind];
  if (word === 'mtime') return Math.floor(entry.mtime);
  if (word === 'user' || word === 'group') return (await ownerNames(host, entry))[word];
  if (word === 'md5') return entry.kind === 'file' ? host.hash(entry.path, 'md5') : '';
  throw new QctlError(`file.find cannot print '${word}'`);
}

async function candidates(host: Host, top: string, maxdepth = Infinity): Promise<WalkedFile[]> {
  const enter = maxdepth > 0 && (await isFolder(host, top));
  const below = enter ? await walk(host, top, ({ kind, depth }) => kind === 'directory' && depth < maxdepth) : [];
  return [{ ...(await existing(host, top)), path: top, depth: 0 }, ...below];
}

export const find = defineFunction({
  effect: 'reads',
  summary: 'The paths below a folder that meet every given test, sorted.',
  args: findArgs,
  positional: 1,
  async run(args, { host }) {
    const all = (
      await overlap(await expandGlob(host, args.path), (top) => candidates(host, top, args.maxdepth))
    ).flat();
    const named = all.filter(({ path, depth }) => depth >= args.mindepth && hasName(path, args));
    const results = await overlap(
      named.sort((one, other) => (one.path < other.path ? -1 : 1)),
      async (found) => {
        const entry = found.kind === 'link' ? { ...found, ...(await existing(host, found.path)) } : found;
        if (!(await qualifies(host, entry, args))) return [];
        const fields = await Promise.all(wordsOf(args.print).map((word) => field(host, entry, word)));
        return fields.length === 1 ? fields : [fields];
      },
    );
    return results.flat();
  },
});
