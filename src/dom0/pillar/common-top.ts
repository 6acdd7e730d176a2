import { PyDict } from '../../base/python/dict.ts';
import type { Context } from '../../engine/context/context.ts';
import type { TopEntry } from '../../engine/top/entries.ts';
import { renderTops, standIn } from '../plan/stand-in.ts';
import { pillarTop } from './top.ts';

type CommonTop = Promise<readonly TopEntry[] | undefined>;

/** What Qubes' own `top.sls` calls. Any other function may answer for each qube in its own way. */
const SAME_FOR_ALL = /^top\.get_top$/;

const byPillarenv = (): Map<string | undefined, CommonTop> => new Map();

async function renderForNoQube(target: Context): CommonTop {
  let hasSpoken = false;
  const { context, read } = standIn(target, '', new PyDict(), () => (hasSpoken = true), SAME_FOR_ALL);
  const render = (): CommonTop => pillarTop({ ...context, dom0: target.dom0 });
  const entries = await renderTops({ context, read }, render).catch(() => undefined);
  return read.size === 0 && !hasSpoken ? entries : undefined;
}

/**
 * The pillar's tops, rendered once for all the qubes of a run. Nothing where they ask about the qube, warn or fail:
 * each qube then has them rendered for itself.
 */
export function commonTop(target: Context): CommonTop {
  const [known, pillarenv] = [target.memo.of(byPillarenv), target.settings.string('pillarenv')];
  if (!known.has(pillarenv)) known.set(pillarenv, renderForNoQube(target));
  return known.get(pillarenv)!;
}
