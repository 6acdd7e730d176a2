import { findingLine, Findings, tally } from '../../authoring/lint/findings.ts';
import { lint } from '../../authoring/lint/lint.ts';
import type { Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { printableLine } from '../../base/diagnostics/printable.ts';
import { firstFew } from '../../base/diagnostics/wording.ts';
import { toValue, type Data } from '../../base/python/data.ts';
import { dumpJson } from '../../base/python/json.ts';
import type { CommandLine } from '../command-line.ts';
import { withPreview } from '../with-preview.ts';

const UNREAD_NAMED = 8;

/** For errors that kept lint from starting. Their secrets are masked already. */
export function errorDocument(errors: readonly Diagnostic[]): Data {
  const findings = new Findings();
  for (const error of errors) findings.add('error', error);
  return findings.list((text) => text).map((each) => ({ ...each }));
}

export function run(line: CommandLine): Promise<number> {
  return withPreview(line, async ({ preview, words, targets, asJson }) => {
    const { findings, unread } = await lint(preview, { names: words, targets });
    if (asJson) process.stdout.write(`${dumpJson(toValue(findings.map((each) => ({ ...each }))), { indent: 4 })}\n`);
    else {
      process.stdout.write(findings.map((finding) => `${findingLine(finding)}\n`).join(''));
      const clean = unread.length > 0 ? 'No fault in the files that were read.' : 'Nothing is wrong.';
      process.stderr.write(`${findings.length > 0 ? tally(findings) : clean}\n`);
    }
    if (unread.length > 0) {
      const names = printableLine(firstFew(unread, UNREAD_NAMED));
      process.stderr.write(`Not read, as no top leads to them: ${names}. Name them, or '*' for all.\n`);
    }
    return Number(findings.some(({ severity }) => severity === 'error'));
  });
}
