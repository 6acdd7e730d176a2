import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { fnmatch } from '../../../base/python/fnmatch.ts';
import { compilePattern } from '../../../base/python/regex.ts';
import type { Settings } from '../../../base/settings/settings.ts';
import type { Ref } from './repository.ts';

/** An entry of a whitelist or a blacklist is a name, a glob or a regular expression. */
function listed(saltenv: string, expression: string): boolean {
  if (saltenv === expression || fnmatch(saltenv, expression)) return true;
  try {
    return compilePattern(expression).fullmatch(saltenv) !== undefined;
  } catch (error) {
    if (error instanceof QctlError) return false;
    throw error;
  }
}

/** How one remote's options turn its branches and tags into environments. */
export class RefChooser {
  constructor(
    private readonly options: Settings,
    private readonly byEnvironment: ReadonlyMap<string, Settings>,
  ) {}

  environments(refs: readonly Ref[]): string[] {
    const names = refs.filter(({ kind }) => this.takes(kind)).flatMap(({ name }) => this.environmentsOf(name));
    return [...new Set(names)].filter((saltenv) => this.exposes(saltenv)).sort();
  }

  /** The names of the refs that may serve an environment, best first. */
  candidates(saltenv: string): string[] {
    if (!this.exposes(saltenv)) return [];
    const named = this.options.string('all_saltenvs') || this.byEnvironment.get(saltenv)?.string('ref');
    const base = this.options.string('base');
    const implied = saltenv === base || this.options.flag('disable_saltenv_mapping') ? undefined : saltenv;
    const names = [named || (saltenv === 'base' ? base : implied), this.options.string('fallback')];
    return names.filter((name): name is string => Boolean(name));
  }

  takes(kind: Ref['kind']): boolean {
    return this.options.strings('ref_types').includes(kind);
  }

  /** The folder of the repository that is served, or the folder of `salt://` that it appears in. */
  folder(option: 'root' | 'mountpoint', saltenv: string): string {
    const written = this.byEnvironment.get(saltenv)?.string(option) ?? this.options.string(option) ?? '';
    return written
      .replace(/^salt:\/\//, '')
      .split('/')
      .filter((part) => part !== '' && part !== '.')
      .join('/');
  }

  private environmentsOf(ref: string): string[] {
    const mapped = [...this.byEnvironment].filter(([, options]) => options.string('ref') === ref);
    if (mapped.length > 0) return mapped.map(([saltenv]) => saltenv);
    if (ref === this.options.string('base')) return ['base'];
    return this.options.flag('disable_saltenv_mapping') ? [] : [ref];
  }

  private exposes(saltenv: string): boolean {
    const whitelist = this.options.strings('saltenv_whitelist');
    if (this.options.strings('saltenv_blacklist').some((expression) => listed(saltenv, expression))) return false;
    return whitelist.length === 0 || whitelist.some((expression) => listed(saltenv, expression));
  }
}
