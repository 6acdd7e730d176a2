import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { Host } from '../../engine/host/host.ts';
import { readLines, writeConfig } from '../../system/config-file.ts';
import { exists, readFact } from '../../system/probe.ts';
import { runChecked } from '../../system/tool.ts';

export const LOCALTIME = '/etc/localtime';
const ZONES = '/usr/share/zoneinfo';
const ZONE_NAME = '/etc/timezone';

async function zoneFile(host: Host, zone: string): Promise<string> {
  const file = `${ZONES}/${zone}`;
  if (/^[\w+-]+(\/[\w+-]+)*$/.test(zone) && (await readFact(host, file, 4)) === 'TZif') return file;
  throw new QctlError(`Can't find a local timezone "${zone}"`, {
    hint: `Name a file in ${ZONES}, such as Europe/Berlin.`,
  });
}

/** With no /etc/localtime, the system keeps UTC. */
export async function currentZone(host: Host): Promise<string> {
  const linked = (await host.stat(LOCALTIME))?.linkTarget?.split('zoneinfo/')[1];
  return linked ?? ((await readFact(host, ZONE_NAME)) || 'UTC');
}

/** By its rules, since one zone has several names. */
export async function isCurrentZone(host: Host, zone: string): Promise<boolean> {
  const file = await zoneFile(host, zone);
  if (!(await host.stat(LOCALTIME, { follow: true }))) return false;
  const [current, wanted] = await Promise.all([host.read(LOCALTIME), host.read(file)]);
  return current.equals(wanted);
}

export async function setZone(host: Host, zone: string): Promise<void> {
  await host.symlink(await zoneFile(host, zone), LOCALTIME);
  if (await exists(host, ZONE_NAME)) await writeConfig(host, ZONE_NAME, Buffer.from(`${zone}\n`));
}

export async function hardwareClock(host: Host): Promise<'UTC' | 'localtime'> {
  return (await readLines(host, '/etc/adjtime'))[2]?.trim() === 'LOCAL' ? 'localtime' : 'UTC';
}

export async function setHardwareClock(host: Host, clock: 'UTC' | 'localtime'): Promise<void> {
  await runChecked(host, ['timedatectl', 'set-local-rtc', String(clock === 'localtime')]);
}
