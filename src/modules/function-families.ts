import type { FunctionFamily } from '../engine/context/define-function.ts';
import * as cmd from './cmd/functions/index.ts';
import * as config from './config/functions/index.ts';
import * as cp from './cp/functions/index.ts';
import * as debconf from './debconf/functions/index.ts';
import * as defaults from './defaults/functions/index.ts';
import * as dig from './dig/functions/index.ts';
import * as environ from './environ/functions/index.ts';
import * as file from './file/functions/index.ts';
import * as fileserver from './fileserver/functions/index.ts';
import * as gpg from './gpg/functions/index.ts';
import * as grains from './grains/functions/index.ts';
import * as group from './group/functions/index.ts';
import * as hashutil from './hashutil/functions/index.ts';
import * as hosts from './hosts/functions/index.ts';
import * as log from './log/functions/index.ts';
import * as match from './match/functions/index.ts';
import * as mount from './mount/functions/index.ts';
import * as network from './network/functions/index.ts';
import * as pillar from './pillar/functions/index.ts';
import * as pkg from './pkg/functions/index.ts';
import * as random from './random/functions/index.ts';
import * as saltutil from './saltutil/functions/index.ts';
import * as selinux from './selinux/functions/index.ts';
import * as service from './service/functions/index.ts';
import * as slsutil from './slsutil/functions/index.ts';
import * as smbios from './smbios/functions/index.ts';
import * as ssh from './ssh/functions/index.ts';
import * as state from './state/functions/index.ts';
import * as sysctl from './sysctl/functions/index.ts';
import * as temp from './temp/functions/index.ts';
import * as test from './test/functions/index.ts';
import * as timezone from './timezone/functions/index.ts';
import * as top from './top/functions/index.ts';
import * as user from './user/functions/index.ts';

export const functionFamilies: Readonly<Record<string, FunctionFamily>> = {
  cmd,
  config,
  cp,
  debconf,
  defaults,
  dig,
  environ,
  file,
  fileserver,
  gpg,
  grains,
  group,
  hashutil,
  hosts,
  log,
  match,
  mount,
  network,
  pillar,
  pkg,
  random,
  saltutil,
  selinux,
  service,
  slsutil,
  smbios,
  ssh,
  state,
  sysctl,
  temp,
  test,
  timezone,
  top,
  user,
};
