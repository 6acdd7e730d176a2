import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import type { CodeFile } from '../files.ts';
import { moduleName } from './find.ts';

// A module runs only on its target, and only when it is called. So the catalogues, `lint` and `doc` go by its text.

export interface Signature {
  readonly parameters: readonly { readonly name: string; readonly fallback: string | undefined }[];
  readonly hasRest: boolean;
  readonly hasKeywords: boolean;
  /** A decorator, or a second `def` of the name, may give it other parameters. */
  readonly isCertain: boolean;
  readonly docstring: string;
  readonly body: string;
}

export interface Declarations {
  readonly file: CodeFile;
  /** The names that its `__virtual__` may give it. */
  readonly families: readonly string[];
  /** A name that is assigned or imported has no signature. */
  readonly members: ReadonlyMap<string, Signature | undefined>;
  /** It may have names that its text does not show. */
  readonly isOpen: boolean;
}

/** One logical line. In `code`, which is as long as `text`, strings are hollow and all that is in brackets is blank. */
interface PythonStatement {
  readonly indent: number;
  readonly code: string;
  readonly text: string;
  /** The offsets of the commas that are in one pair of brackets. */
  readonly commas: readonly number[];
}

const STRING_OR_COMMENT = /("""|''')(?:\\[^]|[^\\])*?\1|(["'])(?:\\[^]|[^\\\n])*?\2|#.*|\\\n/g;
const QUOTED_NAME = /(?<=["'])\w+(?=["'])/g;
const NO_FUNCTION = /^(["'\d[{(-]|(True|False|None)\b|(logging|re|os)\.)/;

/** Nothing where the brackets do not match. */
function statementsOf(source: string): PythonStatement[] | undefined {
  const blank = (found: string): string => ' '.repeat(found.length);
  const text = source.replace(STRING_OR_COMMENT, (found) => (/^[#\\]/.test(found) ? blank(found) : found));
  const hollow = text.replace(STRING_OR_COMMENT, (found) => `"${blank(found).slice(2)}"`);
  const statements: PythonStatement[] = [];
  let [depth, code, commas] = [0, '', [] as number[]];
  for (let at = 0; at <= hollow.length; at++) {
    const character = hollow[at] ?? '\n';
    if (')]}'.includes(character)) depth--;
    if (character === ',' && depth === 1) commas.push(code.length);
    if (character !== '\n' || depth > 0) code += depth > 0 ? ' ' : character;
    else {
      const indent = code.search(/\S/);
      if (indent >= 0) statements.push({ indent, code, text: text.slice(at - code.length, at), commas });
      [code, commas] = ['', []];
    }
    if ('([{'.includes(character)) depth++;
  }
  return depth === 0 ? statements : undefined;
}

function docstringOf(first: PythonStatement | undefined): string {
  const [summary = '', ...rest] = /^\s*[ru]?("""|'''|"|')([^]*)\1\s*$/.exec(first?.text ?? '')?.[2]?.split('\n') ?? [];
  return [summary, ...rest.map((line) => line.replace(new RegExp(`^\\s{0,${first!.indent}}`), ''))].join('\n').trim();
}

function signatureOf(
  { code, text, commas }: PythonStatement,
  body: readonly PythonStatement[],
  isCertain: boolean,
): Signature {
  const [open, close] = [code.indexOf('('), code.indexOf(')')];
  const cuts = [open, ...commas.filter((at) => at > open && at < close)];
  const written = cuts.map((at, index) => text.slice(at + 1, cuts[index + 1] ?? close).trim());
  const parameters = written.flatMap((one) => {
    const [, name, fallback] = /^([\p{L}_][\p{L}\d_]*)[^=]*(?:=\s*([^]*))?/u.exec(one) ?? [];
    return name ? [{ name, fallback }] : [];
  });
  return {
    parameters,
    hasRest: written.some((one) => /^\*\w/.test(one)),
    hasKeywords: written.some((one) => one.startsWith('**')),
    isCertain,
    docstring: docstringOf(body[0]),
    body: [text.slice(close), ...body.map((statement) => statement.text)].join('\n'),
  };
}

/** What the top level defines, inside an `if` or a `try` too. */
function topLevel(statements: readonly PythonStatement[]): {
  members: Map<string, Signature | undefined>;
  assigned: Map<string, string>;
} {
  const [members, assigned] = [new Map<string, Signature | undefined>(), new Map<string, string>()];
  for (let index = 0; index < statements.length; index++) {
    const [statement, start] = [statements[index]!, index];
    const [code, text] = [statement.code.trim(), statement.text.trim()];
    const [, keyword, defined = ''] = /^(def|class)\s+(\w+)/.exec(code) ?? [];
    while (keyword && (statements[index + 1]?.indent ?? 0) > statement.indent) index++;
    const isCertain = !members.has(defined) && !/^\s*@/.test(statements[start - 1]?.code ?? '');
    if (keyword === 'def')
      members.set(defined, signatureOf(statement, statements.slice(start + 1, index + 1), isCertain));

    const targets = /^(\w+\s*(?::[^=]+)?=(?!=)\s*)+/.exec(code)?.[0] ?? '';
    for (const [, name = ''] of targets.matchAll(/(\w+)[^=]*=/g)) {
      assigned.set(name, text.slice(targets.length));
      if (/[a-z]/.test(name) && !NO_FUNCTION.test(assigned.get(name)!)) members.set(name, undefined);
    }
    const imported = /^from\s+\.[\w.]*\s+import\b([^]*)/.exec(text)?.[1] ?? '';
    for (const [name] of imported.matchAll(/\w+(?=\s*([,)]|$))/g)) members.set(name, undefined);
  }
  return { members, assigned };
}

export function declarationsOf(file: CodeFile): Declarations {
  const source = file.source instanceof QctlError ? undefined : file.source.text;
  const statements = source === undefined ? undefined : statementsOf(source);
  const { members, assigned } = topLevel(statements ?? []);
  const quotedIn = (variable: string): string[] => assigned.get(variable)?.match(QUOTED_NAME) ?? [];

  const virtual = members.get('__virtual__')?.body.replace(/\bFalse\s*,.*/g, '') ?? '';
  const returned = Array.from(virtual.matchAll(/\breturn\b(.*)/g), ([, rest = '']) => rest).join('\n');
  const named = [...(returned.match(QUOTED_NAME) ?? []), ...(returned.match(/\w+/g) ?? []).flatMap(quotedIn)];
  const virtualName = virtual ? quotedIn('__virtualname__') : [];
  // A file whose brackets do not match must still be found, so that a call of it can say so.
  const guessed = statements ? [] : (source?.match(/(?<=^__virtualname__ *= *["'])\w+/m) ?? []);
  const ownName = moduleName(file.served.path)!;
  const families = virtualName[0] && !named.includes(ownName) ? virtualName : [ownName, ...virtualName, ...named];

  for (const [, name = '', alias = ''] of assigned.get('__func_alias__')?.matchAll(/(\w+)["']\s*:\s*["'](\w+)/g) ??
    []) {
    const signature = members.get(name);
    if (members.delete(name)) members.set(alias, signature);
  }
  return {
    file,
    families: [...new Set([...families, ...guessed, ...quotedIn('__virtual_aliases__')])],
    members: new Map([...members].filter(([name]) => !name.startsWith('_'))),
    isOpen:
      !statements || /\bglobals\(\)|\bsys\.modules\b|\bimport\s+\*|__func_alias__\s*(\[|=\s*dict)/.test(source ?? ''),
  };
}
