import type { Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import type { PyDict } from '../../base/python/dict.ts';
import type { Value } from '../../base/python/value.ts';
import type { Source } from '../../base/source.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { Render } from './render-state.ts';
import type { Variable } from './scope.ts';
import { complete } from './task.ts';
import { renderRoot } from './templates.ts';

export interface Template {
  /** The name that imports use, such as `mail/map.jinja`. */
  readonly name: string;
  readonly source: Source;
  /** Variables that this template sees on top of the render's own, as Salt gives an import its `tpldir`. */
  readonly variables?: ReadonlyMap<string, Value>;
}

export interface JinjaOptions {
  /** Seen by the template itself, and by includes and imports with context. */
  readonly variables: ReadonlyMap<string, Variable>;
  /** Seen by every template, imports without context too. */
  readonly globals?: ReadonlyMap<string, Variable>;
  /** Salt's `jinja_env`: `trim_blocks`, `line_statement_prefix` and so on, and its `allow_undefined`. */
  readonly environment?: PyDict;
  /** Finds what `from` imports or includes; nothing where there is no such file. */
  readonly load?: (name: string, from: Template) => Promise<Template | undefined>;
  /** Calls one of Salt's functions, for the filters that read the target, such as `is_text_file`. */
  readonly callFunction?: (fn: string, args: readonly Value[]) => Promise<Value>;
  /** Is told of each text that the template makes from another. */
  readonly secrets?: Secrets;
  readonly warn?: (diagnostic: Diagnostic) => void;
}

/** The output, with the way back from each offset in it to the template text that wrote it. */
export async function renderJinja(template: Template, options: JinjaOptions): Promise<Source> {
  return complete(renderRoot(new Render(options), template));
}
