import type { Context } from '../context/context.ts';
import type { ServedFile } from '../fileserver/file-server.ts';
import type { Value } from '../render/python/value.ts';
import type { Source } from '../render/source.ts';

export interface RenderOptions {
  /** The dotted name, from which `slspath`, `tpldir` and the like follow. */
  readonly sls?: string;
  /** Laid over Salt's own variables. */
  readonly variables?: ReadonlyMap<string, Value>;
  /** The pipeline for a file with no shebang; the setting `renderer` unless set. */
  readonly renderer?: string;
}

/** Finds `a.b` as `a/b.sls` or `a/b/init.sls` in `context.files`. */
export function findSls(_context: Context, _saltenv: string, _sls: string): Promise<ServedFile | undefined> {
  throw new Error('not built yet');
}
/** Runs a state, top or pillar file through its pipeline. Its imports come from `context.files`. */
export function renderData(
  _context: Context,
  _file: ServedFile | Source,
  _options: RenderOptions = {},
): Promise<Value> {
  throw new Error('not built yet');
}
/** Jinja alone, with Salt's variables, as for `template: jinja`. */
export function renderTemplate(
  _context: Context,
  _file: ServedFile | Source,
  _options: RenderOptions = {},
): Promise<string> {
  throw new Error('not built yet');
}
