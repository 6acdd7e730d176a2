import { runnerArgs } from '../../apply/runner-args.ts';
import { argumentEntries, entriesOf, familyOf } from '../../authoring/doc/declaration.ts';
import { argumentLines, entryText, familyText, indexText } from '../../authoring/doc/text.ts';
import type { Context } from '../../context/context.ts';
import { QctlError } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/near-name.ts';
import { printable } from '../../diagnostics/printable.ts';
import type { CommandLine } from '../command-line.ts';
import { withDom0 } from '../with-dom0.ts';

function pageFor(name: string, context: Context): string {
  if (name === 'requisites') return `${argumentLines(argumentEntries(runnerArgs)).join('\n')}\n`;
  const entries = entriesOf(context);
  const [named, family] = [
    entries.filter((entry) => entry.name === name),
    entries.filter((entry) => familyOf(entry) === name),
  ];
  if (named.length > 0) return named.map(entryText).join('\n');
  if (family.length > 0) return familyText(family);
  const hint = didYouMean(
    name,
    entries.flatMap((entry) => [entry.name, familyOf(entry)]),
  );
  throw new QctlError(`there is no state or function '${name}'`, { hint: hint ?? "'qctl doc' lists them all." });
}

export function run(line: CommandLine): Promise<number> {
  return withDom0(line, ({ context }) => {
    const names = line.words.slice(1);
    const pages = names.length > 0 ? names.map((name) => pageFor(name, context)) : [indexText(entriesOf(context))];
    process.stdout.write(printable(pages.join('\n')));
    return 0;
  });
}
