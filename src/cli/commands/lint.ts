import { findingLine, tally } from '../../authoring/lint/findings.ts';
import { lint } from '../../authoring/lint/lint.ts';
import { toValue } from '../../render/python/data.ts';
import { dumpJson } from '../../render/python/json.ts';
import type { CommandLine } from '../command-line.ts';
import { withDesk } from '../with-desk.ts';

export function run(line: CommandLine): Promise<number> {
  return withDesk(line, async ({ desk, words, targets, asJson }) => {
    const findings = await lint(desk, { names: words, targets });
    if (asJson) process.stdout.write(`${dumpJson(toValue(findings.map((each) => ({ ...each }))), { indent: 4 })}\n`);
    else {
      process.stdout.write(findings.map((finding) => `${findingLine(finding)}\n`).join(''));
      process.stderr.write(findings.length > 0 ? `${tally(findings)}\n` : 'Nothing is wrong.\n');
    }
    return Number(findings.some(({ severity }) => severity === 'error'));
  });
}
