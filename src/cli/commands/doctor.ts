import { examine, type CheckResult } from '../../authoring/doctor/finding.ts';
import { checkPolicy } from '../../authoring/doctor/policy.ts';
import { checkQubes } from '../../authoring/doctor/qubes.ts';
import { checkTrees } from '../../authoring/doctor/trees.ts';
import type { Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { formatDiagnostic } from '../../base/diagnostics/format.ts';
import { printable } from '../../base/diagnostics/printable.ts';
import { toValue, type Data } from '../../base/python/data.ts';
import { dumpJson } from '../../base/python/json.ts';
import type { Settings } from '../../base/settings/settings.ts';
import { openDom0 } from '../../dom0/open.ts';
import type { Emit } from '../../engine/context/events.ts';
import { UsageError, type CommandLine } from '../command-line.ts';
import { catchInterrupts } from '../interrupts.ts';
import { settingsFor } from '../settings.ts';
import { findSite } from '../site.ts';

const WORDS = { ok: 'ok', warning: 'warning', fault: 'FAULT' };
const MARGIN = 9;

function findingText({ level, topic, message, location, hint }: CheckResult): string {
  const lines = `${topic}: ${formatDiagnostic({ message, location, hint: hint && `Fix: ${hint}` })}`;
  return `${WORDS[level].padEnd(MARGIN)}${printable(lines).replaceAll('\n', `\n${' '.repeat(MARGIN)}`)}\n`;
}

function documentOf(ready: boolean, checks: readonly CheckResult[]): Data {
  const plain = checks.map(({ level, topic, message, location, hint }) => {
    return { level, topic, message, file: location?.file ?? null, line: location?.line ?? null, fix: hint ?? null };
  });
  return { ready, checks: plain };
}

export function errorDocument(errors: readonly Diagnostic[]): Data {
  return documentOf(
    false,
    errors.map(({ message, location, hint }) => ({ level: 'fault', topic: 'qctl', message, location, hint })),
  );
}

export async function run(line: CommandLine): Promise<number> {
  if (line.words.length + line.tail.length > 1) throw new UsageError('doctor takes no arguments');
  const site = findSite();
  const { stop, release } = catchInterrupts();
  const asJson = line.choice('out', ['json', 'txt']) === 'json';
  const checks: CheckResult[] = [];
  const tell = (finding: CheckResult): void => {
    checks.push(finding);
    if (!asJson) process.stdout.write(findingText(finding));
  };
  const warn = (topic: string, { message, location, hint }: Diagnostic): void =>
    tell({ level: 'warning', topic, message, location, hint });

  let settings: Settings | undefined;
  await examine(tell, 'settings', 'Correct that file.', () => {
    settings = settingsFor(line, site, (diagnostic) => warn('settings', diagnostic));
    return 'they can be read';
  });
  if (settings) {
    const emit: Emit = (event) => (event.type === 'warning' ? warn('trees', event.diagnostic) : undefined);
    const { context } = await openDom0(site, settings, emit, stop);
    if (!line.has('dom0-only')) await checkPolicy(context, tell);
    await checkTrees(context, site, tell).finally(() => context.host.close());
    if (!line.has('dom0-only')) await checkQubes(site, settings, stop, tell);
  }
  release();
  const faults = checks.filter(({ level }) => level === 'fault').length;
  const ready = faults === 0 && !stop.aborted;
  const verdict = faults > 0 ? `${faults} to fix.` : ready ? 'qctl is ready.' : 'Interrupted.';
  process.stdout.write(asJson ? `${dumpJson(toValue(documentOf(ready, checks)), { indent: 4 })}\n` : `\n${verdict}\n`);
  return Number(!ready);
}
