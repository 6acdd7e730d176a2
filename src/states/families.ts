import type { StateFamily } from '../context/define-state.ts';
import * as alternatives from './alternatives/index.ts';
import * as archive from './archive/index.ts';
import * as cmd from './cmd/index.ts';
import * as cron from './cron/index.ts';
import * as debug from './debug/index.ts';
import * as environ from './environ/index.ts';
import * as file from './file/index.ts';
import * as git from './git/index.ts';
import * as grains from './grains/index.ts';
import * as group from './group/index.ts';
import * as ini from './ini/index.ts';
import * as kmod from './kmod/index.ts';
import * as locale from './locale/index.ts';
import * as module from './module/index.ts';
import * as pip from './pip/index.ts';
import * as pkg from './pkg/index.ts';
import * as pkgrepo from './pkgrepo/index.ts';
import * as service from './service/index.ts';
import * as ssh_auth from './ssh_auth/index.ts';
import * as test from './test/index.ts';
import * as user from './user/index.ts';
import * as virtualenv from './virtualenv/index.ts';

export const stateFamilies: Readonly<Record<string, StateFamily>> = {
  alternatives,
  archive,
  cmd,
  cron,
  debug,
  environ,
  file,
  git,
  grains,
  group,
  ini,
  kmod,
  locale,
  module,
  pip,
  pkg,
  pkgrepo,
  service,
  ssh_auth,
  test,
  user,
  virtualenv,
};
