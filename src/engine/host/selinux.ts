import type { Host } from './host.ts';

/** In a temporary folder. What leaves one is labelled then. */
const isTemporary = (path: string): boolean => path.includes('/.qctl-');

/**
 * The kernel gives a new file the label of its folder, and the policy may want another. `restorecon` knows which, and
 * does nothing where SELinux is off. As in Salt, its failure is not that of the write.
 */
export function withSelinuxLabels(host: Host): Host {
  let restorecon: Promise<string | undefined> | undefined;
  let latest: Promise<unknown> = Promise.resolve();
  const waiting: string[] = [];

  async function labelled(path: string, make: () => Promise<void>, { unlessThere = false } = {}): Promise<void> {
    const program = isTemporary(path) ? undefined : await (restorecon ??= host.which('restorecon'));
    if (!program || (unlessThere && (await host.stat(path))?.kind === 'file')) return make();
    await make();
    // It is slow to start, so the files that are made during one call share the next.
    waiting.push(path);
    const next = async (): Promise<unknown> => waiting.length > 0 && host.run([program, '-R', ...waiting.splice(0)]);
    await (latest = latest.then(next, next));
  }

  return {
    ...host,
    write: (path, ...rest) => labelled(path, () => host.write(path, ...rest), { unlessThere: true }),
    mkdir: (path, attributes) => labelled(path, () => host.mkdir(path, attributes)),
    symlink: (target, path) => labelled(path, () => host.symlink(target, path)),
    rename: (from, to) => (isTemporary(from) ? labelled(to, () => host.rename(from, to)) : host.rename(from, to)),
  };
}
