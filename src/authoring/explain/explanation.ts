import type { Diagnostic, SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { formatLocation } from '../../base/diagnostics/format.ts';
import { printable } from '../../base/diagnostics/printable.ts';
import { toValue, type Data } from '../../base/python/data.ts';
import { dumpJson } from '../../base/python/json.ts';
import { repr } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import type { Secrets } from '../../language/secrets/secrets.ts';

/** A value, and the place that gave it: `file:line`, or words where no file did. */
export type Sourced = { readonly value: Value; readonly source: string };

export type Fact = Sourced & {
  readonly key: string;
  /** The items of a list that several files made. */
  readonly items?: readonly Sourced[];
  /** The latest first. */
  readonly overrode?: readonly (Sourced & { readonly key: string })[];
  readonly notes?: readonly string[];
};

export type Explanation = {
  readonly subject: string;
  readonly target?: string;
  /** For a qrexec call. */
  readonly decision?: Readonly<Record<string, Data | undefined>>;
  readonly facts: readonly Fact[];
  /** What has no effect, and why. */
  readonly ignored: readonly { readonly source?: string; readonly message: string; readonly hint?: string }[];
  readonly notes?: readonly string[];
};

export const placeText = ({ file, line }: SourceLocation): string => formatLocation({ file, line });

export function ignoredOf({ location, message, hint }: Diagnostic): Explanation['ignored'][number] {
  return { source: location && placeText(location), message, hint };
}

const indent = (text: string): string => text.replace(/^/gm, '  ');

function factLines({ key, value, source, items = [], overrode = [], notes = [] }: Fact): string[] {
  const details = [
    `set in ${source}`,
    ...items.map((item) => `${repr(item.value)} is from ${item.source}`),
    ...overrode.map((old) => `overrode ${old.key === key ? '' : `${old.key} = `}${repr(old.value)} from ${old.source}`),
    ...notes,
  ];
  return [`${key} = ${repr(value)}`, ...details.map(indent)];
}

function explanationText({ subject, target, facts, ignored, notes = [] }: Explanation): string {
  const passedOver = ignored.flatMap(({ source, message, hint }) => [
    `ignored: ${source ? `${source}: ` : ''}${message}`,
    ...(hint ? [indent(hint)] : []),
  ]);
  const body = [...facts.flatMap(factLines), ...passedOver, ...notes];
  return `${[`${subject}${target ? `, for ${target}` : ''}:`, ...body.map(indent)].join('\n')}\n`;
}

export function formatExplanations(explanations: readonly Explanation[], asJson: boolean, secrets: Secrets): string {
  if (!asJson) return printable(secrets.mask(explanations.map(explanationText).join('\n')));
  return `${dumpJson(secrets.maskValue(toValue(explanations)), { indent: 4 })}\n`;
}
