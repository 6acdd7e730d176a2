import { PyDict } from '../../base/python/dict.ts';
import { repr } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { functionOf } from '../../engine/apply/chunk-index.ts';
import type { Context } from '../../engine/context/context.ts';
import type { ServedFile } from '../../engine/fileserver/file-server.ts';
import { withDefaults } from '../../engine/inputs/check.ts';
import type { Input } from '../../engine/inputs/input.ts';
import { inputsOfSls } from '../../engine/inputs/read.ts';
import { findSls, listSls } from '../../engine/sls/names.ts';
import { listDotTops, topName } from '../../engine/top/dot-tops.ts';
import type { TopEntry } from '../../engine/top/entries.ts';
import { mergedStateTop } from '../../engine/top/state-top.ts';
import { listAssumptions } from '../preview/assumptions.ts';
import { searchedEnvironments } from '../preview/named-sls.ts';
import type { Preview, PreviewTarget } from '../preview/preview.ts';
import { survey } from '../preview/survey.ts';
import { exampleTarget } from '../preview/tops.ts';
import { headerOf } from './header.ts';
import { code, withoutHtml } from './markdown.ts';
import { markdownTable } from './reference.ts';

export interface FormulaPage {
  readonly name: string;
  readonly saltenv: string;
  /** Its SLS names, its own first. */
  readonly states: readonly string[];
}

const section = (heading: string, blocks: readonly string[]): string[] =>
  blocks.length > 0 ? [heading, ...blocks] : [];

/** The SLS of this name and those below it, in the first environment that has any. */
export async function findFormula(context: Context, name: string): Promise<FormulaPage | undefined> {
  for (const saltenv of await searchedEnvironments(context)) {
    const states = (await listSls(context, saltenv)).filter((sls) => sls === name || sls.startsWith(`${name}.`));
    if (states.length > 0) return { name, saltenv, states };
  }
  return undefined;
}

async function header({ files }: Context, file: ServedFile | undefined): Promise<string[]> {
  return file ? headerOf((await files.read(file)).toString()).map(withoutHtml) : [];
}

function inputRow({ key, type, default: fallback, required, secret, choices, description = '' }: Input): string[] {
  const shown = (value: Value): string => code(repr(value));
  const unset = required ? 'required' : fallback === undefined ? '' : secret ? 'hidden' : shown(fallback);
  const among = choices && !secret ? ` One of ${choices.map(shown).join(', ')}.` : '';
  return [code(key), secret ? `${type}, secret` : type, unset, (withoutHtml(description) + among).trim()];
}

async function targetsOf(
  local: PreviewTarget,
  { name, saltenv }: FormulaPage,
): Promise<{ entries: readonly TopEntry[]; blocks: string[] }> {
  const { context, assumptions } = local;
  const top = (await listDotTops(context.files, context.settings, saltenv)).find((each) => each.name === topName(name));
  if (!top) return { entries: [], blocks: [] };
  const { value } = await assumptions.during(() => mergedStateTop(context, { topFiles: [top] }));
  const entries = value?.entries ?? [];
  const rows = entries.map(({ target, matcher, assignments }) => [
    code(target) + (matcher ? ` (${withoutHtml(matcher)})` : ''),
    assignments.map(({ sls }) => code(sls)).join(', '),
  ]);
  const table = value ? markdownTable(['Target', 'States'], rows) : `${code(top.path)} does not render here.`;
  return { entries, blocks: [...(await header(context, await context.files.find(saltenv, top.path))), table] };
}

const PLACEHOLDERS: Readonly<Record<string, Value>> = {
  string: 'unknown',
  integer: 0,
  number: 0,
  boolean: false,
};

/** A page is written before anybody has set the required inputs, so those get a stand-in. */
function withRequired(target: PreviewTarget, inputs: readonly Input[]): PreviewTarget {
  const filled = inputs.flatMap((input) => {
    const standIn = input.type.startsWith('list')
      ? []
      : (input.choices?.[0] ?? PLACEHOLDERS[input.type] ?? new PyDict());
    return input.required ? [{ ...input, default: standIn }] : [];
  });
  return { ...target, context: { ...target.context, pillar: withDefaults(filled, target.context.pillar) } };
}

async function stateBlocks(target: PreviewTarget, saltenv: string, sls: string): Promise<string[]> {
  const { chunks, renderings } = await survey(target, [{ saltenv, sls }]);
  const rendering = renderings.get(sls);
  if (rendering?.errors.length !== 0)
    return [`Its states are not listed, as it does not render here. See ${code(`qctl lint ${sls}`)}.`];
  const rows = new Map(
    chunks
      .filter((chunk) => chunk.sls === sls)
      .map((chunk) => [`${chunk.id} ${chunk.state}`, [code(chunk.id), code(functionOf(chunk))]]),
  );
  const included = [...renderings.keys()].filter((other) => other !== sls);
  return [
    ...(included.length > 0 ? [`Includes ${included.map(code).join(', ')}.`] : []),
    ...(rows.size > 0 ? [markdownTable(['ID', 'Function'], [...rows.values()])] : []),
    ...(rendering.assumptions.length > 0 ? [`These depend on ${listAssumptions(rendering.assumptions)}.`] : []),
  ];
}

/** Each SLS is rendered for the first target that the formula's top gives it to, or else for dom0. */
async function slsBlocks(
  preview: Preview,
  formula: FormulaPage,
  entries: readonly TopEntry[],
  inputs: readonly Input[],
  sls: string,
): Promise<string[]> {
  const entry = entries.find(({ assignments }) => assignments.some((given) => given.sls === sls));
  const first = await (entry ? preview.target(exampleTarget(entry)) : preview.local());
  const blocks = await stateBlocks(withRequired(first, inputs), formula.saltenv, sls);
  // Many a file is empty for dom0 and meant for qubes that its user chooses.
  return blocks.length > 0 || entry
    ? blocks
    : stateBlocks(withRequired(await preview.target('qube'), inputs), formula.saltenv, sls);
}

/** A formula's page in Markdown. */
export async function formulaPage(preview: Preview, formula: FormulaPage): Promise<string> {
  const { name, saltenv, states } = formula;
  const local = await preview.local();
  const { context } = local;
  const inputs = await inputsOfSls(context, saltenv, name);
  const { entries, blocks: targets } = await targetsOf(local, formula);
  const ofStates: string[] = [];
  for (const sls of states) {
    const about = sls === name ? [] : await header(context, await findSls(context, saltenv, sls));
    ofStates.push(`### ${withoutHtml(sls)}`, ...about, ...(await slsBlocks(preview, formula, entries, inputs, sls)));
  }
  const blocks = [
    `# ${withoutHtml(name)}`,
    ...(await header(context, await findSls(context, saltenv, name))),
    ...section(
      '## Inputs',
      inputs.length > 0 ? [markdownTable(['Pillar key', 'Type', 'Default', 'Meaning'], inputs.map(inputRow))] : [],
    ),
    ...section('## Targets', targets),
    ...section('## States', ofStates),
  ];
  return preview.secrets.mask(`${blocks.join('\n\n')}\n`);
}
