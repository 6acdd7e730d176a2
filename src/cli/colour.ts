import { colourful } from '../ui/colour.ts';
import type { CommandLine } from './command-line.ts';

export function wantsColour(line: CommandLine, stream: NodeJS.WriteStream): boolean {
  return !line.has('no-color') && (line.has('force-color') || colourful(stream));
}
