import { isIP } from 'node:net';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction, type FunctionDefinition } from '../../../engine/context/define-function.ts';
import { operand, outputLines, runChecked } from '../../../system/tool.ts';

function records(type: string, version: number): FunctionDefinition {
  return defineFunction({
    effect: 'reads',
    summary: `The IPv${version} addresses of a name. It needs the program \`dig\`.`,
    args: { host: arg.string('The name to look up.').required(), nameserver: arg.string('The server to ask.') },
    async run({ host: name, nameserver }, { host }) {
      const argv = [
        'dig',
        '+short',
        '-t',
        type,
        '-q',
        operand('host name', name),
        ...(nameserver ? [`@${nameserver}`] : []),
      ];
      return outputLines(await runChecked(host, argv)).filter((line) => isIP(line) === version);
    },
  });
}

export const A = records('A', 4);
export const AAAA = records('AAAA', 6);
