import { findingLine, Findings, tally } from '../../authoring/lint/findings.ts';
import { lint } from '../../authoring/lint/lint.ts';
import type { Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { toValue, type Data } from '../../base/python/data.ts';
import { dumpJson } from '../../base/python/json.ts';
import type { CommandLine } from '../command-line.ts';
import { withPreview } from '../with-preview.ts';

/** For errors that kept lint from starting. Their secrets are masked already. */
export function errorDocument(errors: readonly Diagnostic[]): Data {
  const findings = new Findings();
  for (const error of errors) findings.add('error', error);
  return findings.list((text) => text).map((each) => ({ ...each }));
}

export function run(line: CommandLine): Promise<number> {
  return withPreview(line, async ({ preview, words, targets, asJson }) => {
    const findings = await lint(preview, { names: words, targets });
    if (asJson) process.stdout.write(`${dumpJson(toValue(findings.map((each) => ({ ...each }))), { indent: 4 })}\n`);
    else {
      process.stdout.write(findings.map((finding) => `${findingLine(finding)}\n`).join(''));
      process.stderr.write(findings.length > 0 ? `${tally(findings)}\n` : 'Nothing is wrong.\n');
    }
    return Number(findings.some(({ severity }) => severity === 'error'));
  });
}
