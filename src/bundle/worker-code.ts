import { pack, type Archive } from './archive.ts';
import { compiledKey, plainKey, type Units } from './units.ts';

/**
 * The worker's launcher, a zero byte, then the units that a worker can need. Those that it always loads go in their
 * quicker forms, where there are such, and the others compressed.
 */
export function workerCodeOf(archive: Archive, units: Units): Buffer {
  const found = (...keys: string[]): [string, Buffer][] =>
    keys.flatMap((key) => {
      const bytes = archive.get(key);
      return bytes ? [[key, bytes]] : [];
    });
  const quick = (name: string): [string, Buffer][] => {
    const forms = found(plainKey(name), compiledKey(name));
    return forms.length === 2 ? forms : found(name);
  };
  const listed = (list: string): string[] => units.text(list).split(' ');
  const sent = [...listed('worker-always').flatMap(quick), ...found(...listed('worker-sometimes'))];
  return pack(sent, `${units.text('launch-worker')}\0`);
}
