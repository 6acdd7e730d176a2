import { printable } from '../base/diagnostics/printable.ts';

const CODES = { red: '0;31', green: '0;32', yellow: '1;33', blue: '0;34', cyan: '0;36', alarm: '1;31', dim: '2' };

export type Colour = keyof typeof CODES;

/** Makes text safe to print, then colours it. So the only escapes that are ever printed are qctl's own. */
export type Paint = (colour: Colour, text: string) => string;

export function paintFor(enabled: boolean): Paint {
  if (!enabled) return (_, text) => printable(text);
  return (colour, text) => `\x1b[${CODES[colour]}m${printable(text)}\x1b[0m`;
}

export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return Boolean(stream.isTTY) && process.env.TERM !== 'dumb';
}

export function colourful(stream: NodeJS.WriteStream): boolean {
  return isTerminal(stream) && !process.env.NO_COLOR;
}
