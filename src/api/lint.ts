import type { Finding } from '../authoring/lint/findings.ts';
import { lint as lintPreview } from '../authoring/lint/lint.ts';
import { Preview } from '../authoring/preview/preview.ts';
import { withStockFormulas } from '../authoring/preview/stock-formulas.ts';
import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { describeError } from '../base/diagnostics/format.ts';
import { toDict } from '../base/python/data.ts';
import { openDom0 } from '../dom0/open.ts';
import { DOM0 } from '../dom0/run/events.ts';
import type { ApplyOptions } from './apply.ts';
import { checkOptions } from './check-options.ts';
import { runOptions } from './options.ts';

export interface LintOptions extends Pick<
  ApplyOptions,
  'configDir' | 'onEvent' | 'sls' | 'saltenv' | 'pillar' | 'targets' | 'dom0Only'
> {
  /** With neither these nor `sls`, the tops and every formula are checked. */
  readonly formulas?: string | readonly string[];
}

export interface LintReport {
  /** No finding is an error. */
  readonly ok: boolean;
  readonly findings: readonly Finding[];
  /** Where nothing was named: the SLS files that no top leads to. */
  readonly unread: readonly string[];
}

/** `qctl lint`. It starts and changes nothing. */
export async function lint(options: LintOptions = {}): Promise<LintReport> {
  checkOptions('lint', options);
  const { formulas = [], sls = [], targets = [], saltenv, pillar, dom0Only } = options;
  const { site, settings, onEvent, stop } = runOptions(options);
  const dom0 = await openDom0(
    site,
    withStockFormulas(site, settings, []),
    (event) => onEvent({ ...event, target: DOM0 }),
    stop,
  );
  try {
    const preview = await Preview.open(dom0, { dom0Only, saltenv, pillar: pillar && toDict(pillar) });
    const result = await lintPreview(preview, { names: [formulas, sls].flat(), targets });
    return { ok: result.findings.every(({ severity }) => severity !== 'error'), ...result };
  } catch (error) {
    throw error instanceof QctlError ? new QctlError(dom0.context.secrets.mask(describeError(error))) : error;
  } finally {
    await dom0.context.host.close();
  }
}
