import type { FunctionFamily } from '../context/define-function.ts';
import * as cmd from './cmd/index.ts';
import * as config from './config/index.ts';
import * as cp from './cp/index.ts';
import * as defaults from './defaults/index.ts';
import * as environ from './environ/index.ts';
import * as file from './file/index.ts';
import * as fileserver from './fileserver/index.ts';
import * as grains from './grains/index.ts';
import * as group from './group/index.ts';
import * as hashutil from './hashutil/index.ts';
import * as log from './log/index.ts';
import * as match from './match/index.ts';
import * as network from './network/index.ts';
import * as pillar from './pillar/index.ts';
import * as pkg from './pkg/index.ts';
import * as random from './random/index.ts';
import * as saltutil from './saltutil/index.ts';
import * as service from './service/index.ts';
import * as slsutil from './slsutil/index.ts';
import * as smbios from './smbios/index.ts';
import * as state from './state/index.ts';
import * as temp from './temp/index.ts';
import * as test from './test/index.ts';
import * as top from './top/index.ts';
import * as user from './user/index.ts';

export const functionFamilies: Readonly<Record<string, FunctionFamily>> = {
  cmd,
  config,
  cp,
  defaults,
  environ,
  file,
  fileserver,
  grains,
  group,
  hashutil,
  log,
  match,
  network,
  pillar,
  pkg,
  random,
  saltutil,
  service,
  slsutil,
  smbios,
  state,
  temp,
  test,
  top,
  user,
};
