import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { toDict, type Data } from '../../../base/python/data.ts';
import type { PyDict } from '../../../base/python/dict.ts';
import { escapePattern } from '../../../base/python/regex.ts';
import { str } from '../../../base/python/repr.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import { carryOut, change, type Outcome, type Plan } from '../../../engine/context/plan.ts';
import type { Host } from '../../../engine/host/host.ts';

export const labelArgs = {
  attrs: arg.string('The letters of chattr that the file has, such as `i`. Others are taken off.'),
  selinux: arg.dict('Parts of the SELinux label: seuser, serole, setype and serange. semanage records them.'),
};

const LABEL_PARTS = [
  { key: 'seuser', title: 'User', flag: '-u' },
  { key: 'serole', title: 'Role', flag: '-r' },
  { key: 'setype', title: 'Type', flag: '-t' },
  { key: 'serange', title: 'Range', flag: '-l' },
];

interface Relabelling {
  readonly changes: Record<string, Data>;
  apply(): Promise<unknown>;
}

async function outputOf(host: Host, argv: readonly string[]): Promise<string> {
  const { status, stdout, stderr } = await host.run(argv);
  if (status !== 0) throw new QctlError(`${argv[0]} failed: ${stderr.toString().trim()}`);
  return stdout.toString().trim();
}

async function attributeChange(host: Host, file: string, attrs: string): Promise<Relabelling[]> {
  const old = (await outputOf(host, ['lsattr', '-d', file])).split(' ')[0]!.replaceAll('-', '');
  // The file system sets `e` by itself.
  const lacking = (letters: string, other: string): string[] =>
    [...letters].filter((one) => !`${other}e`.includes(one));
  const words = [...lacking(attrs, old).map((one) => `+${one}`), ...lacking(old, attrs).map((one) => `-${one}`)];
  if (words.length === 0) return [];
  return [{ changes: { attrs: { old, new: attrs } }, apply: () => outputOf(host, ['chattr', ...words, file]) }];
}

async function labelChange(host: Host, file: string, selinux: PyDict): Promise<Relabelling[]> {
  const [user, role, type, ...range] = (await outputOf(host, ['stat', '--format=%C', file])).split(':');
  const parts = LABEL_PARTS.map((part, index) => {
    const old = [user, role, type, range.join(':')][index] ?? '';
    return { ...part, old, wanted: str(selinux.get(part.key) ?? old) };
  });
  const differing = parts.filter(({ old, wanted }) => old !== wanted);
  if (differing.length === 0) return [];
  const shown = (side: 'old' | 'wanted'): string => differing.map((part) => `${part.title}: ${part[side]}`).join(' ');
  const [seuser = '', , setype = '', serange = ''] = parts.map(({ wanted }) => wanted);
  const rule = ['-s', seuser, '-t', setype, '-r', serange, escapePattern(file)];
  async function apply(): Promise<void> {
    const added = await host.run(['semanage', 'fcontext', '--add', ...rule]);
    if (added.status !== 0) await outputOf(host, ['semanage', 'fcontext', '--modify', ...rule]);
    await outputOf(host, ['chcon', ...differing.flatMap(({ flag, wanted }) => [flag, wanted]), file]);
  }
  return [{ changes: { selinux: { Old: shown('old'), New: shown('wanted') } }, apply }];
}

/** The plan for a file, followed by what `attrs` and `selinux` ask for. */
export async function withLabels(
  host: Host,
  name: string,
  { attrs, selinux }: ArgValues<typeof labelArgs>,
  plan: Plan,
): Promise<Plan> {
  if (plan.kind === 'failed' || (attrs === undefined && !selinux)) return plan;
  async function pending(): Promise<Relabelling[]> {
    const file = await host.realpath(name);
    if (!(await host.stat(file))) return [];
    // The label comes first, because an immutable file cannot be given one.
    const labels = selinux ? await labelChange(host, file, selinux) : [];
    return [...labels, ...(attrs === undefined ? [] : await attributeChange(host, file, attrs))];
  }
  function joined(changes: PyDict, steps: readonly Relabelling[]): PyDict {
    for (const [key, value] of steps.flatMap((step) => [...toDict(step.changes)])) changes.set(key, value);
    return changes;
  }
  const foreseen = await pending();
  if (plan.kind === 'unchanged' && foreseen.length === 0) return plan;
  const apply = async (): Promise<Outcome> => {
    const outcome = await carryOut(plan);
    if (outcome.failed) return outcome;
    const steps = await pending();
    for (const step of steps) await step.apply();
    return { changes: joined(toDict(outcome.changes), steps) };
  };
  const comments = { would: `The file ${name} is set to be changed`, done: `File ${name} updated` };
  const changes = joined(toDict(plan.kind === 'change' ? plan.changes : {}), foreseen);
  return { ...change(changes, apply, comments), files: plan.files };
}
