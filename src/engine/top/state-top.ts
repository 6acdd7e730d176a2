import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { formatLocation } from '../../base/diagnostics/format.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import type { Context } from '../context/context.ts';
import { unknownEnvironment } from '../fileserver/unknown-environment.ts';
import { enabledSections } from './enabled.ts';
import { entriesOf } from './entries.ts';
import {
  mergeTops,
  sectionsOf,
  STRATEGIES,
  withSections,
  type Ignored,
  type MergedTop,
  type Strategy,
  type TopsByEnvironment,
} from './merge.ts';
import { findTop, readTop, warnIn, type TopFile } from './read.ts';

export interface TopOptions {
  /** Read only this environment's top, as `saltenv=` does. */
  readonly saltenv?: string;
  /** Read these `.top` files, whether enabled or not, in place of the top files. */
  readonly topFiles?: readonly { readonly saltenv: string; readonly path: string }[];
}

function strategyOf(context: Context): Strategy {
  const written = context.settings.string('top_file_merging_strategy') ?? 'merge';
  const strategy = STRATEGIES.find((known) => known === written);
  if (strategy) return strategy;
  warnIn(context, {
    message: `there is no top_file_merging_strategy '${written}', so 'merge' is used`,
    location: context.settings.values.originOf('top_file_merging_strategy'),
    hint: didYouMean(written, STRATEGIES) ?? `The strategies are: ${STRATEGIES.join(', ')}.`,
  });
  return 'merge';
}

function warnOfSeveralTops(context: Context, tops: TopsByEnvironment): void {
  const used = [...tops].filter(([, files]) => sectionsOf(files).length > 0);
  if (used.length < 2) return;
  const sources = used.map(([, files]) => files[0]?.file.source).join(', ');
  const folder = context.settings.string('config_dir') ?? '/etc/salt';
  warnIn(context, {
    message: `several top files were found, and no setting gives their order: ${sources}`,
    hint: [
      `They are merged in that order. To keep it and end this warning, put these lines in ${folder}/minion.d/top.conf:`,
      '  top_file_merging_strategy: merge',
      `  env_order: [${used.map(([saltenv]) => saltenv).join(', ')}]`,
    ].join('\n'),
  });
}

/** The top files that a setting leaves out. Leaving out a git branch or naming one top is taken to be on purpose. */
async function leftOut(context: Context, environments: readonly string[], setting: string): Promise<Ignored[]> {
  const origin = context.settings.values.originOf(setting);
  const ignored: Ignored[] = [];
  for (const saltenv of environments) {
    const file = await findTop(context, saltenv);
    if (!file) continue;
    const onPurpose = setting !== 'env_order' || (await context.files.describe(saltenv)).exclude !== undefined;
    ignored.push({
      message: `this top file is ignored: ${setting}${origin ? ` in ${formatLocation(origin)}` : ''} leaves out '${saltenv}'`,
      location: { file: file.source },
      hint: `To use it, name '${saltenv}' there.`,
      harmless: onPurpose || !/^\s*[^#\s]/m.test((await context.files.read(file)).toString()),
    });
  }
  return ignored;
}

async function readTops(context: Context, environments: readonly string[]): Promise<TopsByEnvironment> {
  const tops = new Map<string, TopFile[]>();
  for (const saltenv of environments) {
    const file = await findTop(context, saltenv);
    tops.set(saltenv, file ? await readTop(context, file) : []);
  }
  return tops;
}

async function fromEveryTop(context: Context): Promise<MergedTop> {
  const { settings, files } = context;
  const strategy = strategyOf(context);
  const known = [...new Set(['base', ...(await files.environments())])];
  const setting = ['state_top_saltenv', 'env_order'].find((key) => settings.flag(key));
  const wanted = setting ? [...new Set(settings.strings(setting))] : known;
  const tops = await readTops(
    context,
    wanted.filter((saltenv) => setting !== 'env_order' || known.includes(saltenv)),
  );
  if (strategy === 'merge' && !setting) warnOfSeveralTops(context, tops);
  const { entries, ignored } = mergeTops(tops, strategy, settings.string('default_top') ?? 'base');
  const unread = setting
    ? await leftOut(
        context,
        known.filter((saltenv) => !tops.has(saltenv)),
        setting,
      )
    : [];
  return { entries, ignored: [...unread, ...ignored] };
}

async function fromOneTop(context: Context, saltenv: string): Promise<MergedTop> {
  const [files = []] = (await readTops(context, [saltenv])).values();
  const own = files.map(({ file, sections }) => ({
    file,
    sections: sections.filter((each) => each.saltenv === saltenv),
  }));
  const merged = mergeTops(new Map([[saltenv, own]]), strategyOf(context), saltenv);
  const top = withSections(merged, await enabledSections(context, saltenv));
  const unknown = await unknownEnvironment(context.files, 'saltenv', saltenv);
  return unknown ? { ...top, ignored: [{ ...unknown, harmless: false }] } : top;
}

async function fromNamedFiles(context: Context, { topFiles = [], saltenv: only }: TopOptions): Promise<MergedTop> {
  const tops: TopFile[] = [];
  for (const { saltenv, path } of topFiles) {
    const file = await context.files.find(saltenv, path);
    if (!file) throw new QctlError(`the environment '${saltenv}' has no top file ${path}`);
    tops.push(...(await readTop(context, file)));
  }
  const sections = sectionsOf(tops).filter(({ saltenv }) => only === undefined || saltenv === only);
  return { entries: sections.flatMap(entriesOf), ignored: [] };
}

/** The top files, rendered for this target and merged, but not yet matched against it. */
export function mergedStateTop(context: Context, options: TopOptions): Promise<MergedTop> {
  if (options.topFiles) return fromNamedFiles(context, options);
  const saltenv = options.saltenv ?? context.settings.string('saltenv');
  return saltenv ? fromOneTop(context, saltenv) : fromEveryTop(context);
}

export function warnOfIgnored(context: Context, { ignored }: MergedTop): void {
  for (const { harmless, ...diagnostic } of ignored) if (!harmless) warnIn(context, diagnostic);
}
