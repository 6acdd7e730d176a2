import { arg } from '../../../engine/context/arg.ts';

const forWindows = arg.value('For Windows only. It has no effect on Linux, as in Salt.');

export const windowsArgs = {
  win_owner: forWindows,
  win_perms: forWindows,
  win_deny_perms: forWindows,
  win_inheritance: forWindows,
  win_perms_reset: forWindows,
};
