import { argumentEntries, entriesOf } from '../../authoring/doc/declaration.ts';
import { findFormula, formulaPage } from '../../authoring/doc/formula.ts';
import { argumentLines, entryText, familyText, indexText } from '../../authoring/doc/text.ts';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { printable } from '../../base/diagnostics/printable.ts';
import type { Catalogue, Context } from '../../engine/context/context.ts';
import { runnerArgs } from '../../engine/context/runner-args.ts';
import { emptyRootsHint } from '../../engine/sls/missing.ts';
import { listSls } from '../../engine/sls/names.ts';
import { UsageError, type CommandLine } from '../command-line.ts';
import { withPreview, type WithPreview } from '../with-preview.ts';

/** Getting a tree's own state or function loads its module, so only those that are asked for are got. */
function narrowed<Definition>(catalogue: Catalogue<Definition>, name: string): Catalogue<Definition> {
  const names = catalogue.names().filter((each) => each === name || each.startsWith(`${name}.`));
  return { names: () => names, get: (each) => catalogue.get(each) };
}

function referenceFor(name: string, { states, functions }: Context): string | undefined {
  if (name === 'requisites') return `${argumentLines(argumentEntries(runnerArgs)).join('\n')}\n`;
  const entries = entriesOf({ states: narrowed(states, name), functions: narrowed(functions, name) });
  if (entries.length === 0) return undefined;
  return name.includes('.') ? entries.map(entryText).join('\n') : familyText(entries);
}

async function unknown(name: string, context: Context, onlyFormulas: boolean): Promise<QctlError> {
  const { states, functions, files } = context;
  const slsNames = await Promise.all((await files.environments()).map((saltenv) => listSls(context, saltenv)));
  const names = [...(onlyFormulas ? [] : [...states.names(), ...functions.names()]), ...slsNames.flat()];
  const near = didYouMean(name, new Set(names.flatMap((each) => [each, each.split('.')[0]!])));
  const noRoots = await emptyRootsHint(context);
  if (onlyFormulas) return new QctlError(`there is no formula '${name}'`, { hint: near ?? noRoots });
  const hint = states.whyMissing?.(name) ?? functions.whyMissing?.(name) ?? near;
  return new QctlError(`there is no state, function or formula '${name}'`, {
    hint: [hint ?? "'qctl doc' lists the states and functions.", !name.includes('.') && noRoots]
      .filter(Boolean)
      .join('\n'),
  });
}

async function pageFor(name: string, { preview }: WithPreview, onlyFormulas: boolean): Promise<string> {
  const { context } = preview.dom0;
  const reference = onlyFormulas ? undefined : referenceFor(name, context);
  const formula = await findFormula(
    { ...context, settings: context.settings.with({ saltenv: preview.options.saltenv }) },
    name.replace(/\/$/, '').replaceAll('/', '.'),
  );
  if (reference !== undefined) {
    return formula
      ? `${reference}\nA formula has this name too: 'qctl doc --formula ${name}' writes its page.\n`
      : reference;
  }
  if (formula) return formulaPage(preview, formula);
  throw await unknown(name, context, onlyFormulas);
}

export function run(line: CommandLine): Promise<number> {
  return withPreview(line, async (given) => {
    const onlyFormulas = line.has('formula');
    if (onlyFormulas && given.words.length === 0) throw new UsageError('--formula needs the name of a formula');
    const pages = given.words.length > 0 ? [] : [indexText(entriesOf(given.preview.dom0.context))];
    for (const name of given.words) pages.push(await pageFor(name, given, onlyFormulas));
    process.stdout.write(printable(pages.join('\n')));
    return 0;
  });
}
