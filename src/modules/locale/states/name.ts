import { QctlError } from '../../../base/diagnostics/diagnostic.ts';

export interface LocaleName {
  /** Such as `de_DE`. */
  readonly language: string;
  readonly codeset: string | undefined;
  /** Such as `@euro`, or empty. */
  readonly modifier: string;
}

/** Reads `de_DE.UTF-8@euro`, which may be followed by a character map as in /etc/locale.gen. */
export function parseLocale(name: string): LocaleName {
  const [, language, codeset, modifier = ''] = /^(\w+)(?:\.([\w-]+))?(@\w+)?(?: [\w-]+)?$/.exec(name.trim()) ?? [];
  if (language) return { language, codeset, modifier };
  throw new QctlError(`'${name}' is not the name of a locale`, { hint: 'One looks like en_US.UTF-8.' });
}

/** The spelling of `locale -a`, in which `UTF-8` is `utf8`. */
export function normalLocale(name: string): string {
  return name
    .trim()
    .replace(/ .*/, '')
    .replace(/\.[^@]*/, (codeset) => codeset.toLowerCase().replaceAll('-', ''));
}
