import { QctlError, type SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { formatLocation } from '../../base/diagnostics/format.ts';
import { nearName } from '../../base/diagnostics/near-name.ts';
import type { PyDict } from '../../base/python/dict.ts';
import type { TargetRecord } from '../../dom0/report/target-record.ts';
import type { Context } from '../../engine/context/context.ts';
import { matchEntry, type TopEntry } from '../../engine/top/entries.ts';
import type { Match } from '../../engine/top/match/logic.ts';
import { subjectOf } from '../../engine/top/match/matchers.ts';
import type { AdminClient } from '../../qubesd/client.ts';
import { cloneQube, createQube } from '../../qubesd/create.ts';
import { isQubeName, listQubes, type Qube } from '../../qubesd/qubes.ts';
import { wordsIn } from '../preview/tops.ts';
import type { TrialListener } from './events.ts';

const TEMPLATE_NAME =
  /(^|-)(tpl|template)(-|$)|^(centos-stream|debian|fedora|whonix-\w+)-\d+(-(minimal|xfce|gnome|kde))?$/;

interface NamedQube {
  readonly name: string;
  readonly location?: SourceLocation;
}

/** A compound target without each `not` and the word or the group that follows it. */
function withoutNegated(target: string): string {
  let [isNegated, depth] = [false, 0];
  const kept: string[] = [];
  for (const word of target.split(/\s+/)) {
    if (word === 'not') isNegated = true;
    else if (!isNegated) kept.push(word);
    else {
      depth += Number(word === '(') - Number(word === ')');
      isNegated = depth > 0;
    }
  }
  return kept.join(' ');
}

/** The qubes that a top asks for by their whole names. */
export function literalNames(entries: readonly TopEntry[]): NamedQube[] {
  return entries.flatMap((entry) => [
    ...wordsIn({ ...entry, target: withoutNegated(entry.target) })
      .filter(isQubeName)
      .map((name) => ({ name, location: entry.location })),
    ...literalNames(entry.subfilters),
  ]);
}

/** Resolves to the kind of qube that it made. */
async function addStandIn(admin: AdminClient, name: string, qubes: readonly Qube[]): Promise<string> {
  const nothing = (): Promise<void> => Promise.resolve();
  const template = TEMPLATE_NAME.test(name) && qubes.find(({ klass }) => klass === 'TemplateVM');
  if (template) await cloneQube(admin, template, name, { adjust: nothing });
  else await createQube(admin, { name, klass: 'AppVM', label: 'red' }, nothing);
  return template ? 'a template' : 'an app qube';
}

/**
 * Makes the named qubes that the sandbox lacks, so that their states are tested too. Given the qubes that were there
 * `before` dom0's part, it refuses a name that looks like a typo for a qube which that part made.
 */
export async function addStandIns(
  admin: AdminClient,
  named: readonly NamedQube[],
  before: readonly string[] | undefined,
  tell: TrialListener,
): Promise<void> {
  const qubes = await listQubes(admin);
  const existing = new Set(qubes.map(({ name }) => name));
  const unused = [...existing].filter(
    (name) => before && !before.includes(name) && !named.some((one) => one.name === name),
  );
  for (const { name, location } of named) {
    if (existing.has(name)) continue;
    const near = nearName(name, unused);
    if (near) {
      const hint = `Did you mean '${near}'? If not, add ${name} to the fleet of the test file.`;
      throw new QctlError(`the top names the qube '${name}', which nothing creates`, { location, hint });
    }
    const kind = await addStandIn(admin, name, qubes);
    existing.add(name);
    tell({ type: 'note', note: `nothing creates the qube ${name}, so ${kind} of that name stands in for it` });
  }
}

/** Says which entries match no qube of the sandbox, as far as names and pillars show that. */
export async function noteUnmatched(
  dom0: Context,
  entries: readonly TopEntry[],
  targets: readonly TargetRecord[],
  tell: TrialListener,
): Promise<void> {
  const subject = { ...subjectOf(dom0), grains: undefined };
  async function mayMatch(entry: TopEntry, record: TargetRecord): Promise<boolean> {
    const given = (pillar?: PyDict): Match =>
      matchEntry(entry, { ...subject, id: record.target, pillar: () => pillar });
    return given() ?? given(await record.pillar(dom0).catch(() => undefined)) ?? true;
  }
  for (const entry of entries) {
    if ((await Promise.all(targets.map((record) => mayMatch(entry, record)))).includes(true)) continue;
    const states = entry.assignments.map(({ sls }) => sls).join(', ');
    const note = `no qube matches '${entry.target}', so ${states} is not tested for it; a fleet file can add one`;
    tell({ type: 'note', note: `${formatLocation(entry.location)}: ${note}` });
  }
}
