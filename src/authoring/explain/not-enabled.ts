import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { PillarFiles } from '../../dom0/pillar/files.ts';
import type { Assignment } from '../../engine/top/assignment.ts';
import { traverse } from '../../language/traverse.ts';
import { formulaTops, type FormulaTop } from '../preview/formula-tops.ts';
import type { Preview, PreviewTarget } from '../preview/preview.ts';
import { survey } from '../preview/survey.ts';
import { topOf, topsFor, type TargetTop } from '../preview/tops.ts';

// What is missing, and what a top file would give, is missing because that top is not enabled.

const notEnabled = ({ source, name }: FormulaTop, gives: string, more = ''): string =>
  `${source} ${gives}, but that top is not enabled: 'qctl top.enable ${name}${more}' enables it.`;

/** A note for each top of the user's that would add to what this target gets. */
export async function topsNotEnabled({ target, assignments }: TargetTop): Promise<string[]> {
  const keyOf = ({ saltenv, sls }: Assignment): string => `${saltenv}:${sls}`;
  const given = new Set(assignments.map(keyOf));
  const notes: string[] = [];
  for (const top of (await formulaTops(target.context)).values()) {
    const more = top.isStock ? [] : (await topOf(target, [top])).assignments.filter((one) => !given.has(keyOf(one)));
    if (more.length > 0) notes.push(notEnabled(top, `gives it ${more.map(({ sls }) => sls).join(', ')}`));
    for (const one of more) given.add(keyOf(one));
  }
  return notes;
}

/** Names the first top that would give some target a state with this ID or name. */
export async function topWithState(
  preview: Preview,
  targets: readonly string[],
  id: string,
): Promise<string | undefined> {
  const tops = [...(await formulaTops((await preview.local()).context)).values()];
  for (const top of tops.sort((a, b) => Number(a.isStock) - Number(b.isStock))) {
    for (const { target, assignments } of await topsFor(preview, targets, [top])) {
      const { chunks } = await survey(target, assignments);
      if (!chunks.some((chunk) => chunk.id === id || chunk.name === id)) continue;
      return `${notEnabled(top, `gives it to ${target.name}`)}\nOr ask about the formula: qctl explain state ID ${top.name}`;
    }
  }
  return undefined;
}

/** Names the first pillar top that would give the target this key. */
export async function pillarTopWith(preview: Preview, target: PreviewTarget, key: string): Promise<string | undefined> {
  const { dom0, host } = (await preview.local()).context;
  const settings = target.context.settings.with({ saltenv: target.context.settings.get('pillarenv') });
  const context = { ...target.context, dom0, host, settings, files: dom0!.pillarFiles, emit: () => undefined };
  for (const top of (await formulaTops(context)).values()) {
    for (const assignment of (await topOf({ ...target, context }, [top])).assignments) {
      const parts = await new PillarFiles(context, assignment.saltenv, [{ ...assignment, ignoreMissing: true }])
        .renderAll()
        .catch((error: unknown) => {
          if (error instanceof QctlError) return [];
          throw error;
        });
      if (parts.some((part) => traverse(part, key) !== undefined)) return notEnabled(top, 'sets it', ' pillar=True');
    }
  }
  return undefined;
}
