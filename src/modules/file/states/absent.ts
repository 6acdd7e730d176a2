import path from 'node:path';
import { atName, defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged } from '../../../engine/context/plan.ts';
import { entryPath } from '../../../engine/host/path.ts';
import { absolutePath } from '../../../system/files/paths.ts';

export const absent = defineState({
  summary: 'Remove a file, a link or a whole folder.',
  details: 'A link is removed, never what it leads to. The name is not a glob.',
  args: {},
  place: atName,
  async plan(args, { host }) {
    const name = await absolutePath(host, args.name);
    if (path.resolve(name) === '/') return failed('Refusing to make "/" absent');
    const file = entryPath(name);
    const found = await host.stat(file);
    if (!found) return unchanged(`File ${name} is not present`);
    const kind = found.kind === 'directory' ? 'Directory' : 'File';
    const plan = change({ removed: name }, () => host.remove(file), {
      would: `${kind} ${name} is set for removal`,
      done: `Removed ${kind.toLowerCase()} ${name}`,
    });
    return { ...plan, files: [{ path: file, action: 'remove' }] };
  },
});
