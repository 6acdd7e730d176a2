import { posix } from 'node:path';
import { firstFew } from '../base/diagnostics/wording.ts';
import { THE_SYSTEM } from '../engine/context/define-state.ts';
import type { StateSummary } from '../engine/context/events.ts';
import type { Host } from '../engine/host/host.ts';
import { expandHome } from '../system/files/paths.ts';
import { PRIVATE_VOLUME } from '../system/files/private-volume.ts';

const NAMED_IN_A_NOTE = 5;
/** Nobody expects these to last. */
const TEMPORARY = /^\/(tmp|run|var\/run|dev|proc|sys)(\/|$)/;

/** The same file in the home and in what new homes are made from. */
const twinOf = (path: string): string =>
  path.replace(/^\/(home\/user|etc\/skel)(?=\/|$)/, (folder) => (folder === '/etc/skel' ? '/home/user' : '/etc/skel'));

/** The paths that these states act on, each once. */
async function pathsOf(host: Host, states: readonly StateSummary[]): Promise<Set<string>> {
  const places = states.flatMap(({ place }) => (place && place !== THE_SYSTEM ? [place] : []));
  const paths = await Promise.all([...new Set(places)].map((place) => expandHome(host, place)));
  return new Set(paths.filter((path) => path.startsWith('/')).map((path) => posix.resolve(path)));
}

async function isLost(host: Host, path: string): Promise<boolean> {
  // The last part stays as it is: a link that a state made lies where its name says.
  const real = posix.join(await host.realpath(posix.dirname(path)), posix.basename(path));
  return !PRIVATE_VOLUME.test(real) && !TEMPORARY.test(real) && !(await host.stat(`/rw/bind-dirs${real}`));
}

async function lostAtHalt(host: Host, states: readonly StateSummary[], paths: readonly string[]): Promise<string[]> {
  const lost = await Promise.all(paths.map((path) => isLost(host, path)));
  const system = states.filter(({ place }) => place === THE_SYSTEM).map(({ fn, id }) => `${fn} ${id}`);
  const all = [...paths.filter((_, index) => lost[index]), ...system];
  if (all.length === 0) return [];
  return [
    `lost when this qube halts: ${firstFew(all, NAMED_IN_A_NOTE)}; make such changes in its template, or keep them with bind-dirs`,
  ];
}

function hiddenInTemplate(paths: readonly string[]): string[] {
  const hidden = paths.filter((path) => PRIVATE_VOLUME.test(path));
  if (hidden.length === 0) return [];
  return [
    `not passed on to the qubes on this template: ${firstFew(hidden, NAMED_IN_A_NOTE)}; use /etc/skel or /usr/local.orig`,
  ];
}

/** Notes on the changes of a state run, made or planned, that will not last or not reach the qubes they seem to be for. */
export async function whatQubesUndoes(host: Host, klass: string, ended: readonly StateSummary[]): Promise<string[]> {
  if (klass !== 'TemplateVM' && klass !== 'AppVM') return [];
  const states = ended.filter(({ changed, result }) => result === null || (changed && result));
  const managed = await pathsOf(host, ended);
  // A tree that keeps a file both in the home and in /etc/skel is written for templates and app qubes alike.
  const paths = [...(await pathsOf(host, states))].filter(
    (path) => twinOf(path) === path || !managed.has(twinOf(path)),
  );
  return klass === 'TemplateVM' ? hiddenInTemplate(paths) : lostAtHalt(host, states, paths);
}
