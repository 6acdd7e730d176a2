import { deepCopy, toDict } from '../base/python/data.ts';
import { PyDict } from '../base/python/dict.ts';
import { CONFIG_DIR } from '../base/settings/defaults.ts';
import type { Settings } from '../base/settings/settings.ts';
import type { Host } from '../engine/host/host.ts';
import { MAX_SETTINGS_BYTES, parseMapping } from '../language/yaml/settings-file.ts';
import { orNothing } from '../system/probe.ts';
import { hardwareGrains } from './grains/hardware.ts';
import { networkGrains } from './grains/network.ts';
import { systemGrains } from './grains/system.ts';

/** The newest release of Salt whose arguments qctl takes. Trees test it before they use one. */
const SALT_VERSION = [3007, 1];

async function sessionGrains(host: Host): Promise<PyDict> {
  const { uid, gid, environment } = host.facts;
  const [user, group] = await Promise.all([orNothing(host.user(uid)), orNothing(host.group(gid))]);
  const path = environment.PATH ?? '';
  return toDict({
    uid,
    gid,
    username: user?.name,
    groupname: group?.name,
    shell: environment.SHELL ?? '/bin/sh',
    path,
    systempath: path.split(':'),
    ps: 'ps -efHww',
    saltversion: SALT_VERSION.join('.'),
    saltversioninfo: SALT_VERSION,
  });
}

/** dom0's settings hold its grains file already. A qube gets no such setting, and has a file of its own or none. */
async function staticGrains(host: Host, settings: Settings): Promise<PyDict> {
  if (settings.values.has('grains')) return deepCopy(settings.dict('grains'));
  const file = `${CONFIG_DIR}/grains`;
  const bytes = await orNothing(host.read(file, { offset: 0, length: MAX_SETTINGS_BYTES + 1 }));
  return bytes ? parseMapping(bytes, file) : new PyDict();
}

/** The grains of the machine behind `host`, under its own grains file and then the setting `grains`. */
export async function collectGrains(host: Host, id: string, settings: Settings): Promise<PyDict> {
  const parts = await Promise.all([
    hardwareGrains(host),
    systemGrains(host),
    networkGrains(host),
    sessionGrains(host),
    staticGrains(host, settings),
  ]);
  const grains = new PyDict();
  for (const part of parts) for (const [key, value] of part) grains.set(key, value, part.originOf(key));
  return grains.set('id', id);
}
