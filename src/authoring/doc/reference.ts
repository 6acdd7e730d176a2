import { runnerArgs } from '../../engine/context/runner-args.ts';
import { argumentEntries, familyOf, type ArgumentEntry, type DocEntry } from './declaration.ts';

const GENERATED = '<!-- Written by `npm run docs` from the declarations in src. -->';

export function markdownTable(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|').replaceAll('\n', ' ')).join(' | ')} |`;
  return [line(headings), line(headings.map(() => '---')), ...rows.map(line)].join('\n');
}

function argumentTable(args: readonly ArgumentEntry[]): string[] {
  const rows = args.map(({ name, facts, doc }) => [`\`${name}\``, facts, doc]);
  return rows.length > 0 ? [markdownTable(['Argument', 'Type', 'Meaning'], rows)] : [];
}

const page = (blocks: readonly string[]): string => `${[GENERATED, ...blocks].join('\n\n')}\n`;

function familyPage(family: string, entries: readonly DocEntry[]): string {
  const sections = (['state', 'function'] as const).flatMap((kind) => {
    const blocks = entries
      .filter((entry) => entry.kind === kind)
      .flatMap(({ name, summary, details, args }) => [`### ${name}`, summary, ...details, ...argumentTable(args)]);
    const heading =
      kind === 'state'
        ? ['## States', 'Each also takes the [common arguments](README.md#common-arguments).']
        : ['## Functions'];
    return blocks.length > 0 ? [...heading, ...blocks] : [];
  });
  return page([`# ${family}`, ...sections]);
}

/** The reference as Markdown, by file name: a page for each family, and an index. */
export function referencePages(entries: readonly DocEntry[]): Map<string, string> {
  const families = [...new Set(entries.map(familyOf))].sort();
  const members = (family: string): DocEntry[] => entries.filter((entry) => familyOf(entry) === family);
  const names = (family: string, kind: DocEntry['kind']): string =>
    members(family)
      .flatMap((entry) => (entry.kind === kind ? [entry.name.slice(family.length + 1)] : []))
      .join(', ');
  const rows = families.map((family) => [
    `[${family}](${family}.md)`,
    names(family, 'state'),
    names(family, 'function'),
  ]);
  const index = page([
    '# States and functions',
    '`qctl doc NAME` prints the same on the terminal.',
    markdownTable(['Family', 'States', 'Functions'], rows),
    '## Common arguments',
    'Every state takes these.',
    ...argumentTable(argumentEntries(runnerArgs)),
  ]);
  return new Map([
    ['README.md', index],
    ...families.map((family) => [`${family}.md`, familyPage(family, members(family))] as const),
  ]);
}
