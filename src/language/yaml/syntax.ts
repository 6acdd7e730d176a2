import { Composer, Parser, type CST, type Document, type YAMLError } from 'yaml';
import type { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { Source } from '../../base/source.ts';
import { QUOTE_HINT, tooDeep, yamlError, MAX_YAML_DEPTH } from './input.ts';
import { tokensOf } from './tokens.ts';

const ALIGN_HINT =
  'Line this up with the others of its list or mapping. If it is part of a text, put all that in quotes.';

/** The library's complaint in the words that Salt's users know, which quote nothing of a text that may be secret. */
function explained(source: Source, { code, message, pos: [at] }: YAMLError): QctlError {
  const { text } = source;
  const fail = (what: string, hint = QUOTE_HINT, offset = at): QctlError => yamlError(source, offset, what, hint);
  const line = text.slice(text.lastIndexOf('\n', at - 1) + 1).split('\n', 1)[0]!;
  if (line.trimStart().startsWith('{%') || text.startsWith('{%', at - 1)) {
    return fail(
      "found character '%' that cannot start any token",
      'This looks like Jinja, in a file that is not rendered with it.',
    );
  }
  if (code === 'TAB_AS_INDENT' || /^ *\t/.test(line))
    return fail('illegal tab character', 'YAML is indented with spaces only.');
  if (message.startsWith('Nested mappings')) {
    const hint = "Put text that holds ': ' in quotes. Or check the indentation, and that the line above has its ':'.";
    return fail(
      'mapping values are not allowed in this context',
      hint,
      at + Math.max(0, text.slice(at).search(/:(\s|$)/)),
    );
  }
  if (message.startsWith('Implicit')) {
    const hint = "A key ends with ':' and a space. Text that goes on from the line above must be indented further.";
    return fail("could not find expected ':'", hint);
  }
  if (code === 'BAD_DQ_ESCAPE')
    return fail('invalid escape sequence', 'Write \\\\ for a backslash, or use single quotes.');
  if (code === 'BAD_SCALAR_START') return fail(`found character '${text[at]}' that cannot start any token`);
  if (/^Unexpected block-seq-ind|^Missing newline after block seq/.test(message)) {
    return fail(
      'block sequence entries are not allowed in this context',
      'Start it on a new line, or put the text in quotes.',
    );
  }
  if (code === 'BAD_DIRECTIVE') return fail('found an unknown directive');
  if (/^Block scalar header|^Not a YAML token/.test(message)) {
    return fail('expected a line break after | or >', `Start the text on the next line. ${QUOTE_HINT}`);
  }
  if (/^(All|Sequence item|A block sequence|Unexpected .* (token|at node end))/.test(message)) {
    return fail(
      "did not find expected key or '-' indicator",
      ALIGN_HINT,
      at + Math.max(0, text.slice(at).search(/\S/)),
    );
  }
  return fail(message.replace(/^./, (first) => first.toLowerCase()));
}

/** Salt needs no space before a comment that follows a quote or a bracket. */
const saltAllows = ({ message }: YAMLError): boolean => message.startsWith('Comments must be separated');

/** The library's `parseDocument`, in its three public steps, so that the tokens can be mended on the way. */
export function parseYaml(source: Source): Document.Parsed {
  const parser = new Parser();
  const trees: CST.Token[] = [];
  for (const token of tokensOf(source)) {
    for (const tree of parser.next(token)) trees.push(tree);
    // Below the collections lies the document, and above them a scalar.
    if (parser.stack.length > MAX_YAML_DEPTH + 2) throw tooDeep(source, parser.offset);
  }
  trees.push(...parser.end());
  const composer = new Composer({ schema: 'failsafe', resolveKnownTags: false, uniqueKeys: false });
  const [document, second] = composer.compose(trees, true, source.text.length);
  const { errors, warnings } = document!;
  const faults = [...errors, ...warnings.filter(({ code }) => code === 'BAD_DIRECTIVE')].filter(
    (fault) => !saltAllows(fault),
  );
  if (faults.length > 0) throw explained(source, faults[0]!);
  if (second)
    throw yamlError(source, second.range[0], 'expected a single document, but found another', "Remove this '---'.");
  return document!;
}
