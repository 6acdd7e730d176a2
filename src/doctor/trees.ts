import { accessSync, constants } from 'node:fs';
import { follow } from '../config/dom0-files.ts';
import type { Site } from '../context/site.ts';
import type { Context } from '../context/context.ts';
import { renderPillar } from '../pillar/pillar.ts';
import { isGlob } from '../render/python/fnmatch.ts';
import { itemOrigins } from '../render/python/origin.ts';
import { str } from '../render/python/repr.ts';
import { assignedStates } from '../top/assign.ts';
import { examine, type TellCheck } from './finding.ts';

/** Qubes names these roots in its stock settings, and makes them only on request. */
const USER_ROOT = /^\/srv\/user_(salt|pillar)$/;

async function checkRoots({ settings }: Context, site: Site, key: string, tell: TellCheck): Promise<void> {
  for (const [saltenv, listed] of settings.dict(key)) {
    const roots = Array.isArray(listed) ? listed : [listed];
    for (const [index, root] of roots.map(str).entries()) {
      if (isGlob(root) || root.includes('__env__')) continue;
      const [topic, location] = [`${key} (${str(saltenv)})`, itemOrigins.get(roots)?.[index]];
      const found = await Promise.resolve()
        .then(() => follow(site, root))
        .catch(() => true);
      if (found) {
        await examine(tell, topic, 'Run qctl with sudo.', () => {
          accessSync(site.path(root), constants.R_OK | constants.X_OK);
          return root;
        });
      } else {
        const hint = USER_ROOT.test(root)
          ? "If you want it: 'qctl state.apply qubes.user-dirs', or create it."
          : 'Create it, or correct the setting.';
        tell({ level: 'warning', topic, message: `${root} does not exist`, location, hint });
      }
    }
  }
}

/** The roots, the git remotes, and that dom0's pillar and tops render. */
export async function checkTrees(dom0: Context, site: Site, tell: TellCheck): Promise<void> {
  for (const key of ['file_roots', 'pillar_roots']) await checkRoots(dom0, site, key, tell);
  const served = await examine(tell, 'environments', 'Correct the setting.', async () =>
    (await dom0.files.environments()).join(', '),
  );
  let { pillar } = dom0;
  const rendered = await examine(tell, 'pillar', 'Correct that file.', async () => {
    pillar = await renderPillar(dom0);
    return "dom0's renders";
  });
  if (!served || !rendered) return;
  await examine(tell, 'tops', 'Correct that file.', async () => {
    const assigned = await assignedStates({ ...dom0, pillar });
    return `they render, and give dom0 ${assigned.map(({ sls }) => sls).join(', ') || 'nothing'}`;
  });
}
