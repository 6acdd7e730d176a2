import type { RunnerValues } from '../context/runner-args.ts';
import type { Host } from '../host/host.ts';

/** The host as one state sees it, under that state's `runas` and `umask`. */
export function hostForState(host: Host, { runas, umask }: RunnerValues): Host {
  if (runas === undefined && umask === undefined) return host;
  const running: Host = {
    ...host,
    run: (argv, options) =>
      host.run(argv, { ...options, user: options?.user ?? runas, umask: options?.umask ?? umask }),
  };
  if (umask === undefined) return running;
  return {
    ...running,
    facts: { ...host.facts, umask },
    mkdir: (path, attributes) => host.mkdir(path, { ...attributes, mode: attributes?.mode ?? 0o777 & ~umask }),
    async write(path, content, attributes) {
      const isNew = attributes?.mode === undefined && !(await host.stat(path));
      await host.write(path, content, isNew ? { ...attributes, mode: 0o666 & ~umask } : attributes);
    },
  };
}
