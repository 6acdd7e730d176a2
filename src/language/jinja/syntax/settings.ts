import { QctlError, type Diagnostic } from '../../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../../base/diagnostics/near-name.ts';
import { truthy } from '../../../base/python/compare.ts';
import type { PyDict } from '../../../base/python/dict.ts';
import { repr, str } from '../../../base/python/repr.ts';
import { entryOf } from '../../../base/python/signature.ts';

export const DEFAULT_SYNTAX = {
  block_start_string: '{%',
  block_end_string: '%}',
  variable_start_string: '{{',
  variable_end_string: '}}',
  comment_start_string: '{#',
  comment_end_string: '#}',
  line_statement_prefix: '',
  line_comment_prefix: '',
  trim_blocks: false,
  lstrip_blocks: false,
  newline_sequence: '\n',
  keep_trailing_newline: false,
  allow_undefined: false,
};

export type Syntax = Readonly<typeof DEFAULT_SYNTAX>;

/** Reads `jinja_env` or `jinja_sls_env`. */
export function readSyntax(environment?: PyDict, warn?: (diagnostic: Diagnostic) => void): Syntax {
  if (!environment?.size) return DEFAULT_SYNTAX;
  const syntax = { ...DEFAULT_SYNTAX };
  for (const [key, value] of environment) {
    const [name, location] = [str(key).toLowerCase(), environment.originOf(key)];
    const usual = entryOf(DEFAULT_SYNTAX, name);
    if (usual === undefined) {
      const hint = didYouMean(name, Object.keys(DEFAULT_SYNTAX));
      warn?.({ message: `Jinja has no option '${name}', so it is ignored`, location, hint });
      continue;
    }
    const chosen = typeof usual === 'boolean' ? truthy(value) : (value ?? '');
    const newline = name === 'newline_sequence';
    if (typeof chosen !== typeof usual || (usual && chosen === '') || (newline && !/^(\r?\n|\r)$/.test(str(chosen)))) {
      const hint = newline ? 'Write "\\n", "\\r\\n" or "\\r", in double quotes.' : 'Give it some text, in quotes.';
      throw new QctlError(`the Jinja option ${name} cannot be ${repr(value)}`, { location, hint });
    }
    Object.assign(syntax, { [name]: chosen });
  }
  if (new Set([syntax.block_start_string, syntax.variable_start_string, syntax.comment_start_string]).size < 3) {
    throw new QctlError("Jinja's block, variable and comment start strings must all differ");
  }
  return syntax;
}
