import { pack, textOf, type Archive } from './archive.ts';

/** The worker's launcher, a zero byte, then the chunks and parts that a worker can need, with their compiled code. */
export function workerCodeOf(archive: Archive, cache?: Archive): Buffer {
  const units = textOf(archive, 'worker-units')
    .split(' ')
    .flatMap((name) => [[name, archive.get(name)] as const, [`cache:${name}`, cache?.get(name)] as const])
    .filter((unit): unit is [string, Buffer] => unit[1] !== undefined);
  return pack(units, `${textOf(archive, 'launch-worker')}\0`);
}
