// eslint-disable-next-line layers/one-way -- This file is a worker's entry, and runs nowhere else.
import { serve } from '../../worker/main.ts';
import { confineToFolder } from './host.ts';

/** The worker of a qube that is a plain folder. */
export const servePlainFolder = (): void =>
  serve((host) => confineToFolder(host, host.facts.environment.QCTL_FOLDER_ROOT!));
