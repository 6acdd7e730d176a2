import type { MatchedEntry } from '../../engine/top/assign.ts';
import { guessNotes } from '../preview/assumptions.ts';
import type { TargetTop } from '../preview/tops.ts';
import { ignoredOf, placeText, type Explanation, type Fact } from './explanation.ts';
import { topsNotEnabled } from './not-enabled.ts';

async function factsOf({ target: { context } }: TargetTop, entry: MatchedEntry): Promise<Fact[]> {
  const { target, matcher, matched, location: where, assignments } = entry;
  const verdict = matched ? 'matches' : 'may match, which only the running qube can tell';
  const why = `'${target}'${matcher ? ` (match: ${matcher})` : ''} in ${placeText(where)} ${verdict}`;
  const facts: Fact[] = [];
  for (const { saltenv, sls, location = where, topEnv = saltenv } of assignments) {
    const { exclude } = await context.files.describe(topEnv);
    const branch = exclude ? [`This top file is that of the git branch or tag '${topEnv}'. ${exclude}`] : [];
    facts.push({ key: 'sls', value: `${saltenv}:${sls}`, source: placeText(location), notes: [why, ...branch] });
  }
  return facts;
}

/** What the tops assign to one target, and why; then the entries that do not match it, and what was passed over. */
export async function explainTop(top: TargetTop, formula?: string): Promise<Explanation> {
  const { target, entries, ignored, assumptions, errors } = top;
  if (errors[0]) throw errors[0];
  const applying = entries.filter(({ matched }) => matched !== false);
  const facts = (await Promise.all(applying.map((entry) => factsOf(top, entry)))).flat();
  const others = entries.length - applying.length;
  const notes = [
    ...(facts.length > 0 ? [] : [`No top assigns anything to ${target.name}.`]),
    ...(others > 0 ? [`${others} other ${others === 1 ? 'entry does' : 'entries do'} not match it.`] : []),
    ...(formula === undefined ? await topsNotEnabled(top) : []),
    ...guessNotes(assumptions),
    ...(target.pillarErrors.length > 0 ? ["Its pillar does not render: 'qctl lint' says why."] : []),
  ];
  return {
    subject: formula === undefined ? 'top' : `top of ${formula}`,
    target: target.name,
    facts,
    ignored: [...ignored, ...target.warnings].map(ignoredOf),
    notes,
  };
}
