import path from 'node:path';
import { compilePattern } from '../../../base/python/regex.ts';
import { str } from '../../../base/python/repr.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import { caselessChoice } from '../../../engine/context/caseless-choice.ts';
import { atName, defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged } from '../../../engine/context/plan.ts';
import type { Host } from '../../../engine/host/host.ts';
import { absolutePath, isFolder } from '../../../system/files/paths.ts';
import { walk, type WalkedFile } from '../../../system/files/walk.ts';
import { parseSize } from '../size.ts';

const tidiedArgs = {
  age: arg.number('Remove what is at least this many days old.').default(0),
  size: arg
    .custom('a size such as 10M', 'Remove what is at least this large.', (value) => parseSize(str(value), true))
    .default(0),
  age_size_logical_operator: caselessChoice(
    ['or', 'and'],
    'Whether one of `age` and `size` is enough. Both default to 0, which anything meets.',
  ).default('or'),
  age_size_only: caselessChoice(['age', 'size'], 'Judge by this one alone.'),
  time_comparison: caselessChoice(['atime', 'mtime', 'ctime'], 'The time that `age` counts from.').default('atime'),
  matches: arg.strings('Remove only names whose start matches one of these regular expressions.').default(['.*']),
  exclude: arg.strings('Spare names whose start matches one of these regular expressions.').default([]),
  full_path_match: arg.flag('Match whole paths rather than names.'),
  rmdirs: arg.flag('Remove folders too, with all that they hold.'),
  rmlinks: arg.flag('Remove links too.', true),
  followlinks: arg.flag('Look inside links to folders.'),
};

function daysSince(seconds: number): number {
  const midnight = (time: Date): number => time.setHours(0, 0, 0, 0);
  return Math.abs(Math.round((midnight(new Date()) - midnight(new Date(seconds * 1000))) / 86_400_000));
}

function isDue(entry: WalkedFile, args: ArgValues<typeof tidiedArgs>): boolean {
  if ((entry.kind === 'directory' && !args.rmdirs) || (entry.kind === 'link' && !args.rmlinks)) return false;
  const name = args.full_path_match ? entry.path : path.basename(entry.path);
  const matches = (pattern: string): boolean => Boolean(compilePattern(pattern).match(name));
  if (!args.matches.some(matches) || args.exclude.some(matches)) return false;
  const met = {
    age: daysSince(entry[args.time_comparison]) >= args.age,
    size: (entry.kind === 'file' ? entry.size : 0) >= args.size,
  };
  if (args.age_size_only) return met[args.age_size_only];
  return args.age_size_logical_operator === 'and' ? met.age && met.size : met.age || met.size;
}

/** Enters each folder once, however many links lead to it. */
async function walkThroughLinks(host: Host, top: string): Promise<WalkedFile[]> {
  const seen = new Set([await host.realpath(top)]);
  return walk(host, top, async (entry) => {
    if (entry.kind === 'file' || !(await isFolder(host, entry.path))) return false;
    const real = await host.realpath(entry.path);
    return !seen.has(real) && Boolean(seen.add(real));
  });
}

export const tidied = defineState({
  summary: 'Remove the files in a folder that match by name, age or size.',
  args: tidiedArgs,
  place: atName,
  async plan(args, { host }) {
    const name = await absolutePath(host, args.name);
    if (path.resolve(name) === '/') return failed('Refusing to tidy "/"');
    if (!(await isFolder(host, name))) return failed(`${name} does not exist or is not a directory.`);
    const entries = await (args.followlinks ? walkThroughLinks(host, name) : walk(host, name));
    const due = entries.filter((entry) => isDue(entry, args)).sort((one, other) => other.depth - one.depth);
    if (due.length === 0) return unchanged(`Nothing to remove from directory ${name}`);
    const removed = due.map((entry) => entry.path);
    const apply = async (): Promise<void> => {
      for (const file of removed) await host.remove(file);
    };
    return change({ removed }, apply, {
      would: `${name} is set for tidy`,
      done: `Removed ${removed.length} files or directories from directory ${name}`,
    });
  },
});
