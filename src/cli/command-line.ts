import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { nearName } from '../base/diagnostics/near-name.ts';
import { DRY_RUN } from '../engine/context/dry-run.ts';
import { flag, FLAG_NAMES, QUBESCTL_FLAG_NAMES, type FlagName } from './flags.ts';

/** A command line that cannot be understood. qctl exits 2, having done nothing. */
export class UsageError extends QctlError {
  constructor(message: string, hint = "See 'qctl --help'.") {
    super(message, { hint });
  }
}

export interface GivenFlag {
  readonly name: FlagName;
  /** Empty for a switch. */
  readonly value: string;
}

export class CommandLine {
  constructor(
    readonly flags: readonly GivenFlag[],
    /** The words that are no flags, up to a lone `--`. */
    readonly words: readonly string[],
    /** The words after it, untouched. */
    readonly tail: readonly string[],
  ) {}

  has(name: FlagName): boolean {
    return this.flags.some((given) => given.name === name);
  }

  /** The last value given. */
  value(name: FlagName): string | undefined {
    return this.values(name).at(-1);
  }

  values(name: FlagName): string[] {
    return this.flags.filter((given) => given.name === name).map((given) => given.value);
  }

  /** The items of comma lists, from every time that the flag was given. */
  list(name: FlagName): string[] {
    return this.values(name)
      .flatMap((value) => value.split(',').map((item) => item.trim()))
      .filter((item) => item !== '');
  }

  choice<Choice extends string>(name: FlagName, choices: readonly Choice[]): Choice | undefined {
    const value = this.value(name);
    const choice = choices.find((candidate) => candidate === value?.toLowerCase());
    if (value === undefined || choice !== undefined) return choice;
    throw new UsageError(`--${name} cannot be '${value}'`, `Use one of: ${choices.join(', ')}.`);
  }

  integer(name: FlagName, least: number, most: number): number | undefined {
    const value = this.value(name);
    if (value === undefined) return undefined;
    if (/^-?\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw new UsageError(`--${name} cannot be '${value}'`, `Give a whole number from ${least} to ${most}.`);
  }

  /** The same command as an argument list, less one flag. */
  without(name: FlagName): string[] {
    const flags = this.flags.filter((given) => given.name !== name);
    const spelled = flags.map((given) =>
      flag(given.name).value ? `--${given.name}=${given.value}` : `--${given.name}`,
    );
    return [...spelled, ...this.words, ...(this.tail.length > 0 ? ['--', ...this.tail] : [])];
  }
}

const spellings = (name: FlagName): string[] => [name, ...(flag(name).aliases ?? [])];

function longFlag(typed: string): FlagName {
  const exact = FLAG_NAMES.find((name) => spellings(name).includes(typed));
  if (exact) return exact;
  const starting = (names: readonly FlagName[]): FlagName[] => names.filter((name) => name.startsWith(typed));
  const ranks = [QUBESCTL_FLAG_NAMES, FLAG_NAMES.filter((name) => !flag(name).yieldsPrefix), FLAG_NAMES];
  const [only, ...others] = ranks.map(starting).find((names) => names.length > 0) ?? [];
  if (only && others.length === 0) return only;
  if (only) throw new UsageError(`--${typed} is ambiguous`, `It could be --${[only, ...others].join(' or --')}.`);
  if (DRY_RUN.test(typed)) throw new UsageError(`there is no flag --${typed}`, 'For a dry run, write test=True.');
  const near = nearName(typed, FLAG_NAMES);
  throw new UsageError(`there is no flag --${typed}`, near && `Did you mean --${near}?`);
}

/** The flag that a word names, and the value that is joined to it. */
function splitFlag(word: string): [FlagName, string | undefined] {
  const [, long, value] = /^--([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
  if (long !== undefined) return [longFlag(long), value];
  const name = FLAG_NAMES.find((candidate) => flag(candidate).short === word[1]);
  if (!name) throw new UsageError(`there is no flag ${word}`, "If it is an argument, put '--' before it.");
  return [name, word.slice(2) || undefined];
}

const looksLikeFlag = (word: string): boolean => /^--?[^\d\s][^\s=]*(=|$)/.test(word);

/** Takes the flag's value from `left`, where it is not joined to it. */
function readFlag(word: string, left: string[]): GivenFlag {
  const [name, joined] = splitFlag(word);
  const wanted = flag(name).value;
  if (!wanted && joined !== undefined) throw new UsageError(`--${name} takes no value`);
  const value = wanted ? (joined ?? (looksLikeFlag(left[0] ?? '') ? undefined : left.shift())) : '';
  if (value === undefined) throw new UsageError(`--${name} needs a value`, `Write --${name}=${wanted}.`);
  return { name, value };
}

/** Flags may stand anywhere, and be cut to a unique prefix. With `skipBadFlags`, one that is wrong is no error. */
export function parseCommandLine(argv: readonly string[], { skipBadFlags = false } = {}): CommandLine {
  const flags: GivenFlag[] = [];
  const words: string[] = [];
  const left = [...argv];
  for (let word = left.shift(); word !== undefined; word = left.shift()) {
    // Before the function, a lone -- only parts qubesctl's flags from Salt's.
    if (word === '--' && words.length > 0) break;
    if (word === '--') continue;
    if (!looksLikeFlag(word)) {
      words.push(word);
      continue;
    }
    try {
      flags.push(readFlag(word, left));
    } catch (error) {
      if (!skipBadFlags) throw error;
    }
  }
  // For every other command, `--file` is short for salt-call's `--file-root`.
  const meant = (given: GivenFlag): GivenFlag =>
    given.name === 'file' && words[0] !== 'history' ? { ...given, name: 'file-root' } : given;
  return new CommandLine(flags.map(meant), words, left);
}
