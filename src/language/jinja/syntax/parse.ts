import type nodes from 'nunjucks/src/nodes.js';
import { BoundedCache } from '../../../base/bounded-cache.ts';
import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { withLineFeeds, type Source } from '../../../base/source.ts';
import type { Block, Test } from './nodes.ts';
import { DEFAULT_SYNTAX, type Syntax } from './settings.ts';
import { StatementParser } from './statement-parser.ts';

export interface Tree {
  readonly body: nodes.NodeList;
  readonly blocks: ReadonlyMap<string, Block>;
  /** The filters and tests that must exist whether or not they are reached. */
  readonly required: readonly (nodes.Filter | Test)[];
}

const CACHED_TREES = 4096;
const trees = new Map<string, BoundedCache<Tree>>();

function readTree(source: Source, syntax: Syntax): Tree {
  const text = source.text.endsWith('\n') && !syntax.keep_trailing_newline ? source.text.slice(0, -1) : source.text;
  const parser = new StatementParser({ text, locate: (offset) => source.locate(offset) }, syntax);
  try {
    return { body: parser.parse(), blocks: parser.blocks, required: parser.required };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    const hint = "Look values up in a dict, in place of thousands of 'elif's.";
    throw new QctlError('this template is nested too deeply', { location: source.locate(0), hint });
  }
}

/** The tree of a template, and the source that its offsets refer to. A tree depends on the text alone, so it is kept. */
export function parseTemplate(original: Source, syntax: Syntax): { tree: Tree; source: Source } {
  const source = withLineFeeds(original);
  const dialect = syntax === DEFAULT_SYNTAX ? '' : JSON.stringify(syntax);
  if (!trees.has(dialect)) trees.set(dialect, new BoundedCache(CACHED_TREES));
  return { tree: trees.get(dialect)!.of(source.text, () => readTree(source, syntax)), source };
}
