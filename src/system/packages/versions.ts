import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { fnmatch } from '../../base/python/fnmatch.ts';

/** Orders two versions: -1, 0 or 1. */
export type VersionScheme = (a: string, b: string) => number;

const order = <T>(a: T, b: T): number => (a < b ? -1 : a > b ? 1 : 0);
const orderDigits = (a = '', b = ''): number => order(BigInt(a), BigInt(b));

function splitVersion(version: string): { epoch: string; upstream: string; release: string } {
  const [, epoch = '', upstream = '', release = ''] = /^(?:(\d+):)?(.*?)(?:-([^-]*))?$/s.exec(version) ?? [];
  return { epoch, upstream, release };
}

export const withoutEpoch = (version: string): string => version.replace(/^\d+:/, '');

/** In dpkg a tilde sorts before the end of the text, and letters before other signs. */
function debianWeight(character: string | undefined): number {
  if (character === undefined) return 0;
  return character === '~' ? -1 : character.charCodeAt(0) + (/[a-z]/i.test(character) ? 0 : 0x10000);
}

function orderDebianPart(a: string, b: string): number {
  const [left, right] = [[...a.matchAll(/(\D*)(\d*)/g)], [...b.matchAll(/(\D*)(\d*)/g)]];
  for (let run = 0; run < Math.max(left.length, right.length); run++) {
    const [, leftText = '', leftDigits] = left[run] ?? [];
    const [, rightText = '', rightDigits] = right[run] ?? [];
    for (let at = 0; at < Math.max(leftText.length, rightText.length); at++) {
      const byText = order(debianWeight(leftText[at]), debianWeight(rightText[at]));
      if (byText) return byText;
    }
    const byDigits = orderDigits(leftDigits, rightDigits);
    if (byDigits) return byDigits;
  }
  return 0;
}

export const debianScheme: VersionScheme = (first, second) => {
  const [a, b] = [splitVersion(first), splitVersion(second)];
  return (
    orderDigits(a.epoch, b.epoch) || orderDebianPart(a.upstream, b.upstream) || orderDebianPart(a.release, b.release)
  );
};

/** The kinds of segment in an rpm version, lowest first. The second is the end of the text. */
const RPM_SEGMENTS = [/^~/, /^$/, /^\^/, /^[a-z]/i, /^\d/];

function orderRpmPart(a: string, b: string): number {
  const segments = (part: string): string[] => part.match(/\d+|[a-z]+|[~^]/gi) ?? [];
  const rank = (segment: string): number => RPM_SEGMENTS.findIndex((kind) => kind.test(segment));
  const [left, right] = [segments(a), segments(b)];
  for (let at = 0; at < Math.max(left.length, right.length); at++) {
    const [x, y] = [left[at] ?? '', right[at] ?? ''];
    const result = order(rank(x), rank(y)) || (/^\d/.test(x) ? orderDigits(x, y) : order(x, y));
    if (result) return result;
  }
  return 0;
}

/** pacman counts the signs between segments, and takes letters at the end for a pre-release: 1.0rc < 1.0 < 1.0.a. */
function orderPacmanPart(first: string, second: string): number {
  const signsOf = (text: string): number => text.search(/[a-z\d]|$/i);
  let [a, b] = [first, second];
  while (a && b) {
    const bySigns = order(signsOf(a), signsOf(b));
    [a, b] = [a.slice(signsOf(a)), b.slice(signsOf(b))];
    const [x, y] = [a, b].map((text) => /^(\d+|[a-z]+)/i.exec(text)?.[0]);
    if (!x || !y) break;
    const result = bySigns || orderRpmPart(x, y);
    if (result) return result;
    [a, b] = [a.slice(x.length), b.slice(y.length)];
  }
  if (!a && !b) return 0;
  return (a ? /^[a-z]/i.test(a) : !/^[a-z]/i.test(b)) ? -1 : 1;
}

/** A version without a release stands for all its releases. */
const schemeOf =
  (orderPart: VersionScheme): VersionScheme =>
  (first, second) => {
    const [a, b] = [splitVersion(first), splitVersion(second)];
    const byRelease = a.release && b.release ? orderPart(a.release, b.release) : 0;
    return orderDigits(a.epoch, b.epoch) || orderPart(a.upstream, b.upstream) || byRelease;
  };

export const rpmScheme = schemeOf(orderRpmPart);
export const pacmanScheme = schemeOf(orderPacmanPart);

/** The orderings that each operator accepts. */
const OPERATORS: Readonly<Record<string, readonly number[]>> = {
  '': [0],
  '=': [0],
  '==': [0],
  '!=': [-1, 1],
  '<>': [-1, 1],
  '<': [-1],
  '<<': [-1],
  '<=': [-1, 0],
  '>': [1],
  '>>': [1],
  '>=': [0, 1],
};

export interface Matching {
  /** Unless set, the epoch is ignored where a condition has neither an epoch nor `<` or `>`. */
  readonly ignore_epoch?: boolean;
  /** An exact version also accepts later ones. */
  readonly allow_updates?: boolean;
}

/** Whether a version meets conditions such as `1.2-3`, `1.2*` or `>=1.2, <2`. */
export function satisfies(scheme: VersionScheme, version: string, spec: string, matching: Matching = {}): boolean {
  const conditions = spec.split(',');
  return conditions.every((condition) => {
    const [, operator = '', wanted] = /^([!<=>]*)\s*([^\s!<=>]+)$/.exec(condition.trim()) ?? [];
    const accepted = OPERATORS[operator];
    if (!accepted || !wanted) {
      const hint = "Write a version such as 1.2-3 or 1.2*, or comparisons such as '>=1.2, <2'.";
      throw new QctlError(`'${spec}' is not a valid version`, { hint });
    }
    const exact = accepted.every((ordering) => ordering === 0);
    const ignoreEpoch = matching.ignore_epoch ?? !/[<>:]/.test(condition);
    const [have, want] = ignoreEpoch ? [withoutEpoch(version), withoutEpoch(wanted)] : [version, wanted];
    if (exact && (fnmatch(version, wanted) || fnmatch(have, want))) return true;
    if (exact && matching.allow_updates && conditions.length === 1) return scheme(have, want) >= 0;
    return !(exact && want.includes('*')) && accepted.includes(scheme(have, want));
  });
}
