import type { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import type { Source } from '../../base/source.ts';
import type { Context } from './context.ts';

/** Looks up the wanted ones of the grains that cost a command or a search, each at most once in a run. */
export type LateGrains = (wanted: (name: string) => boolean) => Promise<PyDict>;

type GrainsHolder = Pick<Context, 'grains' | 'lateGrains'>;

/** The target's grains, with the late ones that are wanted: all, unless said. One that the user has set stays. */
export async function loadGrains(
  { grains, lateGrains }: GrainsHolder,
  wanted: (name: string) => boolean = () => true,
): Promise<PyDict> {
  (await lateGrains?.(wanted))?.forEach((value, name) => grains.setDefault(name, value));
  return grains;
}

/** For paths such as `dns:nameservers`, and targets such as `G@gpus:vendor:intel`. */
export function loadGrainsNamed(holder: GrainsHolder, ...texts: readonly Value[]): Promise<PyDict> {
  const words = new Set(
    texts
      .map(str)
      .join(' ')
      .split(/[^\w-]/),
  );
  return loadGrains(holder, (name) => words.has(name));
}

/** `grains`, with the constant key that may follow it. A function such as `salt['grains.get']` loads for itself. */
const USE = /(?<!salt(?:\[["']|\.))\bgrains\b(?:(?:\[|\.get\()\s*["']([\w:-]+)["']\s*[\]),]|\.(\w+)\b(?!\s*\())?/g;
const keysBySource = new WeakMap<Source, (string | undefined)[]>();

/** A template or a script reads its grains without waiting, so those that its text could reach are loaded first. */
export async function loadGrainsOfCode(holder: GrainsHolder, source: Source): Promise<void> {
  const keys = keysBySource.get(source) ?? Array.from(source.text.matchAll(USE), ([, key, name]) => key ?? name);
  keysBySource.set(source, keys);
  if (keys.length > 0) await loadGrains(holder, (name) => keys.includes(name) || keys.includes(undefined));
}
