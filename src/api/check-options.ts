import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../base/diagnostics/near-name.ts';
import { ISOLATIONS } from '../base/settings/defaults.ts';

type OptionType = readonly [what: string, fits: (value: unknown) => boolean];
type Kinds = Readonly<Record<string, OptionType>>;

const isName = (value: unknown): boolean => typeof value === 'string' && value.trim() !== '';
const isNames = (value: unknown): value is string[] => Array.isArray(value) && value.every(isName);
const isObject = (value: unknown): value is object => Object.prototype.toString.call(value) === '[object Object]';

const flag: OptionType = ['true or false', (value) => typeof value === 'boolean'];
const name: OptionType = ['a string that is not empty', isName];
const names: OptionType = ['an array of names', isNames];
const count: OptionType = ['a whole number, 1 or more', (value) => Number.isInteger(value) && (value as number) >= 1];

const COMMON: Kinds = {
  configDir: name,
  isolation: [ISOLATIONS.join(' or '), (value) => ISOLATIONS.some((known) => known === value)],
  timeoutSeconds: count,
  maxConcurrency: count,
  signal: ['an AbortSignal', (value) => value instanceof AbortSignal],
  onEvent: ['a function', (value) => typeof value === 'function'],
};

// With no name at all, everything that the tops assign would be applied.
const someNames: OptionType = [
  'a name, or an array of at least one',
  (value) => isName(value) || (isNames(value) && value.length > 0),
];

const RENDERING: Kinds = { saltenv: name, pillar: ['a plain object', isObject] };
const STATES: Kinds = { sls: someNames, ...RENDERING };
const FORMULAS: Kinds = { formulas: someNames, lastPass: someNames, ...RENDERING };

const SELECTION: Kinds = {
  targets: names,
  exclude: names,
  all: flag,
  templates: flag,
  standalones: flag,
  app: flag,
  skipDom0: flag,
};

const OPTIONS = {
  apply: { ...COMMON, ...STATES, test: flag, ...SELECTION, dom0Only: flag, keepGoing: flag, rollback: flag },
  provision: { ...COMMON, ...FORMULAS, test: flag, ...SELECTION, keepGoing: flag, rollback: flag },
  diff: { ...COMMON, ...FORMULAS, ...SELECTION, dom0Only: flag, keepGoing: flag },
  lint: { configDir: name, onEvent: COMMON.onEvent!, ...STATES, formulas: someNames, targets: names, dom0Only: flag },
  withDisposable: { ...COMMON, ...STATES, from: name },
  'qube.apply': { ...STATES, test: flag },
  'qube.run': { input: ['a string or bytes', (value) => typeof value === 'string' || value instanceof Uint8Array] },
} satisfies Record<string, Kinds>;

/** Nothing has type-checked a script, and an option that is passed over may be the one that asked for a dry run. */
export function checkOptions(fn: keyof typeof OPTIONS, options: unknown): void {
  if (!isObject(options)) throw new QctlError(`${fn}() takes an object of options`);
  const kinds: Kinds = OPTIONS[fn];
  const given = new Map<string, unknown>(Object.entries(options));
  for (const [key, value] of given) {
    if (!Object.hasOwn(kinds, key)) {
      const hint = didYouMean(key, Object.keys(kinds)) ?? `It takes: ${Object.keys(kinds).join(', ')}.`;
      throw new QctlError(`${fn}() has no option '${key}'`, { hint });
    }
    const [what, fits] = kinds[key]!;
    if (value !== undefined && !fits(value)) throw new QctlError(`${fn}(): '${key}' must be ${what}`);
  }
  const clash =
    fn !== 'lint' &&
    given.get('dom0Only') === true &&
    Object.keys(SELECTION).find((key) => [given.get(key) ?? []].flat().some(Boolean));
  if (clash) throw new QctlError(`${fn}(): 'dom0Only' and '${clash}' cannot be used together`);
}
