import type { StateFamily } from '../engine/context/define-state.ts';
import * as alternatives from './alternatives/states/index.ts';
import * as archive from './archive/states/index.ts';
import * as cmd from './cmd/states/index.ts';
import * as cron from './cron/states/index.ts';
import * as debconf from './debconf/states/index.ts';
import * as debug from './debug/states/index.ts';
import * as environ from './environ/states/index.ts';
import * as file from './file/states/index.ts';
import * as gem from './gem/states/index.ts';
import * as git from './git/states/index.ts';
import * as gpg from './gpg/states/index.ts';
import * as grains from './grains/states/index.ts';
import * as group from './group/states/index.ts';
import * as host from './host/states/index.ts';
import * as ini from './ini/states/index.ts';
import * as kmod from './kmod/states/index.ts';
import * as locale from './locale/states/index.ts';
import * as module from './module/states/index.ts';
import * as mount from './mount/states/index.ts';
import * as npm from './npm/states/index.ts';
import * as pip from './pip/states/index.ts';
import * as pkg from './pkg/states/index.ts';
import * as pkgrepo from './pkgrepo/states/index.ts';
import * as salt from './salt/states/index.ts';
import * as saltutil from './saltutil/states/index.ts';
import * as selinux from './selinux/states/index.ts';
import * as service from './service/states/index.ts';
import * as ssh_auth from './ssh_auth/states/index.ts';
import * as ssh_known_hosts from './ssh_known_hosts/states/index.ts';
import * as sysctl from './sysctl/states/index.ts';
import * as test from './test/states/index.ts';
import * as timezone from './timezone/states/index.ts';
import * as user from './user/states/index.ts';
import * as virtualenv from './virtualenv/states/index.ts';

export const stateFamilies: Readonly<Record<string, StateFamily>> = {
  alternatives,
  archive,
  cmd,
  cron,
  debconf,
  debug,
  environ,
  file,
  gem,
  git,
  gpg,
  grains,
  group,
  host,
  ini,
  kmod,
  locale,
  module,
  mount,
  npm,
  pip,
  pkg,
  pkgrepo,
  salt,
  saltutil,
  selinux,
  service,
  ssh_auth,
  ssh_known_hosts,
  sysctl,
  test,
  timezone,
  user,
  virtualenv,
};
