import fs from 'node:fs';
import path from 'node:path';
import { requireEmpty, writingTo } from '../authoring/export/tree.ts';
import { enterSandbox } from '../sandbox/enter.ts';
import { isDom0Path } from '../sandbox/folder/site.ts';
import { findSandbox, SANDBOX_IN_DOM0 } from '../sandbox/layout.ts';

/** What a dom0 in namespaces writes stays in its overlay, so the tree is written to a shared folder and copied out. */
export async function exportFromSandbox(
  sandbox: string,
  folder: string,
  words: readonly string[],
  runHere: () => Promise<number>,
): Promise<number> {
  const layout = findSandbox(sandbox);
  if (layout.form === 'folders' || isDom0Path(path.resolve(folder))) return enterSandbox(sandbox, words, runHere);
  requireEmpty(folder);
  const shared = `run/export.${process.pid}`;
  process.env.QCTL_EXPORT_FOLDER = path.join(SANDBOX_IN_DOM0, shared);
  try {
    const status = await enterSandbox(sandbox, words, runHere);
    if (fs.existsSync(layout.own(shared)))
      writingTo(folder, () => fs.cpSync(layout.own(shared), folder, { recursive: true }));
    return status;
  } finally {
    fs.rmSync(layout.own(shared), { recursive: true, force: true });
  }
}
