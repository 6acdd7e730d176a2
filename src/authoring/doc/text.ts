import { familyOf, type ArgumentEntry, type DocEntry } from './declaration.ts';

const WIDTH = 100;

function wrapped(text: string, indent: number): string[] {
  const pieces = new RegExp(`\\S(.{0,${WIDTH - indent - 1}}(?=\\s|$)|\\S*)`, 'g');
  return (text.match(pieces) ?? []).map((line) => ' '.repeat(indent) + line.trimEnd());
}

export function argumentLines(args: readonly ArgumentEntry[]): string[] {
  return args.flatMap(({ name, facts, doc }) => [`  ${name} (${facts.replaceAll('`', '')})`, ...wrapped(doc, 6)]);
}

/** One state or function in full, for the terminal. */
export function entryText({ kind, name, summary, details, args }: DocEntry): string {
  const paragraphs = [summary, ...details].map((text) => wrapped(text, 2));
  const common = kind === 'state' ? [["  'qctl doc requisites' lists the arguments that every state takes."]] : [];
  const blocks = [...paragraphs, argumentLines(args), ...common].filter((lines) => lines.length > 0);
  return `${name} (${kind})\n${blocks.map((lines) => `${lines.join('\n')}\n`).join('\n')}`;
}

/** A line for each of a family's states and functions. */
export function familyText(entries: readonly DocEntry[]): string {
  const width = Math.max(...entries.map(({ name }) => name.length));
  return entries.map(({ kind, name, summary }) => `${kind.padEnd(8)}  ${name.padEnd(width)}  ${summary}\n`).join('');
}

/** Every name, by family. */
export function indexText(entries: readonly DocEntry[]): string {
  const section = (kind: DocEntry['kind']): string[] => {
    const ofKind = entries.filter((entry) => entry.kind === kind);
    return [...new Set(ofKind.map(familyOf))].flatMap((family) =>
      wrapped(
        ofKind
          .filter((entry) => familyOf(entry) === family)
          .map(({ name }) => name)
          .join(' '),
        2,
      ),
    );
  };
  return ['States:', ...section('state'), '', 'Functions:', ...section('function'), ''].join('\n');
}
