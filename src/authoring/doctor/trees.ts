import { accessSync, constants } from 'node:fs';
import { isGlob } from '../../base/python/fnmatch.ts';
import { itemOrigins } from '../../base/python/origin.ts';
import { str } from '../../base/python/repr.ts';
import { renderPillar } from '../../dom0/pillar/pillar.ts';
import { follow } from '../../dom0/settings/dom0-files.ts';
import type { Context } from '../../engine/context/context.ts';
import type { Site } from '../../engine/context/site.ts';
import { assignedStates } from '../../engine/top/assign.ts';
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
