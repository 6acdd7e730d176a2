import { posix } from 'node:path';
import { str } from '../../../base/python/repr.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import { withoutLastSlash } from '../../../engine/host/path.ts';

const args = { path: arg.string('A path, which need not exist.').required() };

export const basename = defineFunction({
  effect: 'reads',
  summary: 'What follows the last slash of a path.',
  args,
  run: ({ path }) => path.slice(path.lastIndexOf('/') + 1),
});

export const dirname = defineFunction({
  effect: 'reads',
  summary: 'What comes before the last slash of a path.',
  args,
  run: ({ path }) => withoutLastSlash(path.slice(0, path.lastIndexOf('/') + 1)),
});

export const normpath = defineFunction({
  effect: 'reads',
  summary: 'A path without `.`, `..` or repeated slashes.',
  args,
  run: ({ path }) => withoutLastSlash(posix.normalize(path)),
});

export const join = defineFunction({
  effect: 'reads',
  summary: 'Join the parts of a path. An absolute part discards those before it.',
  args: {},
  rest: 'The parts.',
  run: (_args, _context, { rest }) =>
    rest
      .map(str)
      .reduce((path, part) => (part.startsWith('/') || path === '' ? part : `${path.replace(/\/$/, '')}/${part}`), ''),
});
