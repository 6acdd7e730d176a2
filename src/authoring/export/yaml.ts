// An SLS goes through Jinja and then YAML, and a name or a value must come out of both as the text that went in.

/** Jinja that is written as it is. */
export class RawJinja {
  constructor(readonly text: string) {}
}

export type ExportedScalar = string | number | boolean | RawJinja;
export type Node = ExportedScalar | readonly Node[] | ReadonlyMap<string, Node>;
export type Entry = readonly [key: string, value: Node];

const PLAIN = /^[a-z/]([\w ./=-]|:(?=[\w/*]))*(?<! )$/i;
const YAML_WORD = /^(y|n|yes|no|on|off|true|false|null)$/i;
const JINJA_OPENER = /\{(?=[{%#])/;
const NEEDS_ESCAPE = new RegExp(`${JINJA_OPENER.source}|["\\\\\\p{C}]|[^\\S ]`, 'gu');
const SHORT_ESCAPES: Readonly<Record<string, string>> = { '"': '\\"', '\\': '\\\\', '\n': '\\n', '\t': '\\t' };

function escape(character: string): string {
  const code = character.codePointAt(0)!;
  const [letter, digits] = code < 0x100 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8];
  return SHORT_ESCAPES[character] ?? `\\${letter}${code.toString(16).padStart(digits, '0')}`;
}

function scalarText(value: ExportedScalar): string {
  if (value instanceof RawJinja) return `{{ ${value.text} }}`;
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (typeof value === 'number' || (PLAIN.test(value) && !YAML_WORD.test(value))) return String(value);
  if (/^[ -~]*$/.test(value) && !JINJA_OPENER.test(value)) return `'${value.replaceAll("'", "''")}'`;
  return `"${value.replace(NEEDS_ESCAPE, escape)}"`;
}

const isScalar = (node: Node): node is ExportedScalar => typeof node !== 'object' || node instanceof RawJinja;
const isList = (node: Node): node is readonly Node[] => Array.isArray(node);

/** A list under the only key of an item may start under that key, as Salt's own examples have it. */
function itemLines(item: Node): string[] {
  const indent = item instanceof Map && item.size === 1 ? '' : '  ';
  return linesOf(item).map((line, index) => (index === 0 ? `- ${line}` : indent + line));
}

function linesOf(node: Node): string[] {
  if (isScalar(node)) return [scalarText(node)];
  if (isList(node)) return node.flatMap(itemLines);
  return [...node].flatMap(([key, value]) => {
    const lines = linesOf(value);
    if (isScalar(value) || lines.length === 0) return `${scalarText(key)}: ${lines[0] ?? '[]'}`;
    return [`${scalarText(key)}:`, ...lines.map((line) => `  ${line}`)];
  });
}

/** Salt's list of one-key mappings. */
export const items = (entries: readonly Entry[]): Node[] => entries.map((entry) => new Map([entry]));

/** Leaves out the entries whose lists are empty. */
export const filled = (entries: readonly Entry[]): Entry[] =>
  entries.filter(([, value]) => !isList(value) || value.length > 0);

export const state = (id: string, fn: string, args: readonly Entry[]): Entry => [id, new Map([[fn, items(args)]])];

/** A file with a blank line between its entries. The comment is qctl's own text. */
export function document(entries: readonly Entry[], comment?: string): string {
  const blocks = filled(entries).map((entry) => linesOf(new Map([entry])).join('\n'));
  return `${[...(comment ? [comment.replace(/^/gm, '# ')] : []), ...blocks].join('\n\n')}\n`;
}
