import { Preview } from '../authoring/preview/preview.ts';
import { withStockFormulas } from '../authoring/preview/stock-formulas.ts';
import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { describeError } from '../base/diagnostics/format.ts';
import { str } from '../base/python/repr.ts';
import { argumentNames, bindArguments } from '../engine/context/bind-args.ts';
import { requestArgs } from '../modules/state/functions/request.ts';
import { splitKeywords } from './call-arguments.ts';
import { UsageError, type CommandLine } from './command-line.ts';
import { selectionFor } from './selection.ts';
import { setUp, type Setup } from './set-up.ts';
import { withDom0 } from './with-dom0.ts';

export interface WithPreview extends Setup {
  readonly preview: Preview;
  /** Those after the command's name, but for `KEY=VALUE`. */
  readonly words: readonly string[];
  readonly targets: readonly string[];
  readonly asJson: boolean;
}

/** For a command that looks at states without running them. Its errors have their secrets masked. */
export async function withPreview(line: CommandLine, use: (given: WithPreview) => Promise<number>): Promise<number> {
  const [command = '', ...typed] = line.words;
  const { positional, keywords } = splitKeywords(typed);
  const shape = { saltenv: requestArgs.saltenv, pillarenv: requestArgs.pillarenv, pillar: requestArgs.pillar };
  const stray = keywords.keys().find((key) => !argumentNames(shape).includes(str(key)));
  if (stray !== undefined) {
    throw new UsageError(`${command} has no argument '${str(stray)}'`, 'It takes saltenv=, pillarenv= and pillar=.');
  }
  // A page is the same whichever qubes exist, and reading the reference must not need the right to ask qubesd.
  const dom0Only = line.has('dom0-only') || command === 'doc';
  const options = { ...bindArguments(command, shape, keywords), dom0Only };
  const { targets = [] } = selectionFor(line);
  const asJson = line.choice('out', ['json', 'txt']) === 'json';
  const given = setUp(line);
  const settings =
    command === 'doc' ? given.settings : withStockFormulas(given.site, given.settings, line.values('stock-formulas'));
  return withDom0(
    line,
    async (dom0, setup) => {
      const preview = await Preview.open(dom0, options);
      return use({ ...setup, preview, words: [...positional, ...line.tail], targets, asJson }).catch(
        (error: unknown) => {
          if (!(error instanceof QctlError) || error instanceof UsageError) throw error;
          throw new QctlError(preview.secrets.mask(describeError(error)));
        },
      );
    },
    { ...given, settings },
  );
}
