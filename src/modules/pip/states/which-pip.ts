import { arg } from '../../../engine/context/arg.ts';

export const whichPipArgs = {
  bin_env: arg.string('A virtualenv, a Python or a pip to use; `python3` if not given.').alias('pip_bin'),
  log: arg.string("A file for pip's log."),
  timeout: arg.number('Seconds to wait for the network.'),
};

export function pipPlace({
  target,
  bin_env,
  user = 'root',
}: {
  target?: string;
  bin_env?: string;
  user?: string;
}): string {
  return target ?? (bin_env?.includes('/') ? bin_env : user === 'root' ? '/usr/local/lib' : `~${user}`);
}
