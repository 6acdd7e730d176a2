import type { Host } from './host.ts';

/** This machine, or the folder that stands for it in a sandbox. */
export function localHost(_folderRoot?: string): Host {
  throw new Error('not built yet');
}
