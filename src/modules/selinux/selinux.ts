import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { str } from '../../base/python/repr.ts';
import { arg } from '../../engine/context/arg.ts';
import type { Host } from '../../engine/host/host.ts';
import { readLines } from '../../system/config-file.ts';
import { readFact } from '../../system/probe.ts';
import { flags, operand, outputLines, runChecked } from '../../system/tool.ts';

export const SELINUX_CONFIG = '/etc/selinux/config';

export async function runningMode(host: Host): Promise<string> {
  const enforces = await readFact(host, '/sys/fs/selinux/enforce');
  return enforces === '1' ? 'Enforcing' : enforces === '0' ? 'Permissive' : 'Disabled';
}

export async function configuredMode(host: Host): Promise<string | undefined> {
  const mode = (await readLines(host, SELINUX_CONFIG)).findLast((line) => /^\s*SELINUX=/.test(line))?.split('=')[1];
  return mode
    ?.trim()
    .toLowerCase()
    .replace(/^./, (first) => first.toUpperCase());
}

export const switchArg = arg
  .custom('on or off', 'The value.', (value) =>
    /^(1|on|yes|true)$/i.test(str(value)) ? 'on' : /^(0|off|no|false)$/i.test(str(value)) ? 'off' : undefined,
  )
  .required();
export const persistArg = arg.flag('Keep the value at the next boot too.');

export type SelinuxBoolean = { State: string; Default: string; Description: string };

export async function selinuxBooleans(host: Host): Promise<Map<string, SelinuxBoolean>> {
  const rows = (await runChecked(host, ['semanage', 'boolean', '--list'])).matchAll(
    /^(\S+) +\((on|off) *, *(on|off)\) *(.*)/gm,
  );
  return new Map(
    Array.from(rows, ([, name = '', State = '', Default = '', Description = '']) => [
      name,
      { State, Default, Description },
    ]),
  );
}

export async function setBoolean(host: Host, name: string, value: string, persist: boolean): Promise<void> {
  await runChecked(host, ['setsebool', ...flags({ '-P': persist }), operand('boolean', name), value]);
}

export const FILE_TYPES = {
  a: 'all files',
  f: 'regular file',
  d: 'directory',
  c: 'character device',
  b: 'block device',
  s: 'socket',
  l: 'symbolic link',
  p: 'named pipe',
};
type FileType = keyof typeof FILE_TYPES;

export const ruleArgs = {
  filetype: arg.choice(
    Object.keys(FILE_TYPES) as FileType[],
    'The kind of file, as for `semanage fcontext`: `a` is all.',
  ),
  sel_type: arg.string("The label's type."),
  sel_user: arg.string("The label's user."),
  sel_level: arg.string("The label's range."),
};

export type Label = { sel_user?: string; sel_role?: string; sel_type?: string; sel_level?: string };
export type LabelRule = Label & { filespec: string; filetype: string };
export type WantedRule = Label & { name: string; filetype?: FileType };

function parseLabel(text: string): Label {
  const [sel_user, sel_role, sel_type, ...range] = text.split(':');
  return { sel_user, sel_role, sel_type, sel_level: range.join(':') };
}

export const hasLabel = (rule: Label, wanted: Label): boolean =>
  (['sel_user', 'sel_type', 'sel_level'] as const).every((part) => !wanted[part] || wanted[part] === rule[part]);

/** The rule for a pattern of paths. A local one comes after the policy's own, and wins. */
export async function findRule(
  host: Host,
  { name, filetype }: WantedRule,
  { onlyLocal = false } = {},
): Promise<LabelRule | undefined> {
  const listing = await runChecked(host, ['semanage', 'fcontext', '--list', ...flags({ '--locallist': onlyLocal })]);
  const rules = outputLines(listing).flatMap((line) => {
    const [, kind, label = ''] =
      (line.startsWith(name) && /^ +([a-z]+(?: [a-z]+)?) +(\S+) *$/.exec(line.slice(name.length))) || [];
    return kind && (!filetype || kind === FILE_TYPES[filetype])
      ? [{ filespec: name, filetype: kind, ...parseLabel(label) }]
      : [];
  });
  return rules.at(-1);
}

export async function editRule(host: Host, action: 'add' | 'modify' | 'delete', rule: WantedRule): Promise<void> {
  const label =
    action === 'delete' ? [] : flags({ '--type': rule.sel_type, '--seuser': rule.sel_user, '--range': rule.sel_level });
  await runChecked(host, [
    'semanage',
    'fcontext',
    `--${action}`,
    '--ftype',
    rule.filetype ?? 'a',
    ...label,
    operand('pattern', rule.name),
  ]);
}

/** Gives files the labels of the policy, or with `dry` only looks. The parts that differ, by path. */
export async function relabel(
  host: Host,
  name: string,
  { recursive, dry }: { recursive: boolean; dry: boolean },
): Promise<Record<string, { old: Label; new: Label }>> {
  if (!name.startsWith('/')) throw new QctlError(`${name} is not an absolute path`);
  const said = await runChecked(host, ['restorecon', '-v', '-F', ...flags({ '-n': dry, '-R': recursive }), name]);
  const unlike = (label: string, other: string): Label =>
    Object.fromEntries(
      Object.entries(parseLabel(label)).filter(([part, value]) => parseLabel(other)[part as keyof Label] !== value),
    );
  const rows = said.matchAll(/^(?:Would relabel|Relabeled) (.*) from (\S+) to (\S+)$/gm);
  return Object.fromEntries(
    Array.from(rows, ([, path = '', old = '', now = '']) => [path, { old: unlike(old, now), new: unlike(now, old) }]),
  );
}
