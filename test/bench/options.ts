import path from 'node:path';
import { parseArgs } from 'node:util';
import { PEERS } from './peers.ts';
import { ROWS } from './rows.ts';

const DEFAULT_RUNS = 9;
const NAMES = [...new Set(ROWS.map(({ name }) => name))];

export const USAGE = `npm run bench -- [--only=ROW,...] [--runs=N] ${PEERS.map((peer) => `[--${peer}=PATH]`).join(' ')}
Rows: ${NAMES.join(', ')}
These need root: ${ROWS.flatMap(({ name, needsRoot }) => (needsRoot ? name : [])).join(', ')}
--runs is ${DEFAULT_RUNS} unless given. Peers and the slowest rows run a third as often.`;

export function readOptions(args) {
  const texts = Object.fromEntries(['only', 'runs', ...PEERS].map((name) => [name, { type: 'string' }]));
  const { values } = parseArgs({ args, options: { ...texts, help: { type: 'boolean' } } });
  const runs = Number(values.runs ?? DEFAULT_RUNS);
  if (!Number.isInteger(runs) || runs < 1) throw new Error('--runs must be a whole number, 1 or more');
  const only = values.only?.split(',') ?? NAMES;
  const unknown = only.find((name) => !NAMES.includes(name));
  if (unknown !== undefined) throw new Error(`there is no row '${unknown}'. The rows are ${NAMES.join(', ')}`);
  // npm runs a script in the project's folder, wherever it was called.
  const locate = (file) => (file.includes('/') ? path.resolve(process.env.INIT_CWD ?? '', file) : file);
  const peers = new Map(PEERS.filter((peer) => values[peer]).map((peer) => [peer, locate(values[peer])]));
  const rows = ROWS.filter(({ name, peer }) => only.includes(name) && (!peer || peers.has(peer)));
  return { help: values.help, runs, rows, peers };
}
