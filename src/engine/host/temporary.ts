import type { Host } from './host.ts';
import { isWithin } from './path.ts';

/** The part of a host that chooses where temporary folders go, and ends those of a state. */
export function temporaryFolders(
  environment: Readonly<Record<string, string>>,
  makeIn: (parent: string) => Promise<string>,
  remove: (folder: string) => Promise<void>,
): Pick<Host, 'temporaryFolder' | 'endState'> {
  const ofState: string[] = [];
  const usual = environment.TMPDIR || '/tmp';
  // Whonix sets TMPDIR to a folder in /tmp.
  const disk = isWithin(usual, '/tmp') ? '/var/tmp' : usual;
  return {
    async temporaryFolder({ onDisk, parent, forState } = {}) {
      const folder = await makeIn(parent ?? (onDisk ? disk : usual));
      if (forState) ofState.push(folder);
      return folder;
    },
    async endState() {
      for (const folder of ofState.splice(0)) await remove(folder);
    },
  };
}
