// What dom0 takes from a qube with no worker between: text to show, and three words that name its system.
import type { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { printable } from '../base/diagnostics/printable.ts';

export const MAX_OS_FEATURE_LENGTH = 64;

export type OutputStream = Writable & { readonly isTTY?: boolean };

/** What a command in a qube printed, or a tool such as `qvm-run` that passes it on. */
export const textFromQube = (untrustedBytes: Buffer): string => printable(untrustedBytes.toString()).trimEnd();

/** Passes a command's output on as it comes. Raw bytes go only to a pipe or a file: a terminal gets printable text. */
export function showOutput(untrusted: Readable, to: OutputStream): Promise<void> {
  async function* filtered(): AsyncGenerator<Buffer | string> {
    if (!to.isTTY) yield* untrusted as AsyncIterable<Buffer>;
    else for await (const text of untrusted.setEncoding('utf8') as AsyncIterable<string>) yield printable(text);
  }
  return pipeline(filtered, to, { end: false });
}

const OS_FEATURES = {
  'os-distribution': /^[a-z][\w.-]*$/i,
  'os-distribution-like': /^[\w. -]*$/,
  'os-version': /^\w+([.-]\w+)*$/,
};

export type OsFeature = keyof typeof OS_FEATURES;

/** A template reports these to qubesd itself, and pillar files paste them into YAML, so only plain words pass. */
export function checkOsFeature(name: OsFeature, untrusted = ''): string {
  return untrusted.length <= MAX_OS_FEATURE_LENGTH && OS_FEATURES[name].test(untrusted) ? untrusted : '';
}
