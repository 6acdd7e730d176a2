import { existsSync } from 'node:fs';
import { PyDict } from '../base/python/dict.ts';
import type { Settings } from '../base/settings/settings.ts';
import type { Context } from '../engine/context/context.ts';
import type { Emit } from '../engine/context/events.ts';
import type { Site } from '../engine/context/site.ts';
import type { FileServer } from '../engine/fileserver/file-server.ts';
import { createContext } from '../minion/create-context.ts';
import { collectGrains } from '../minion/grains.ts';
import { AdminClient } from '../qubesd/client.ts';
import { findQube } from '../qubesd/qubes.ts';
import { openFileServers } from './fileserver/open.ts';
import { localHost } from './host/local-host.ts';
import { builtInFunctions, builtInStates } from './modules/catalogues.ts';
import { renderPillar } from './pillar/pillar.ts';
import { PolicyGuard } from './policy/guard.ts';

export interface Dom0 {
  /** Its pillar is still empty: `renderPillar` takes this context, for dom0 and for each qube. */
  readonly context: Context;
  readonly filesForQubes: FileServer;
  readonly policy: PolicyGuard;
}

type Dom0Machine = Pick<Context, 'id' | 'settings' | 'grains' | 'host' | 'emit' | 'stop'>;

async function withTrees(site: Site, machine: Dom0Machine, policy: PolicyGuard): Promise<Dom0> {
  const { id, settings, grains, host, emit, stop } = machine;
  const { files, filesForQubes, pillarFiles } = openFileServers(site, settings, (diagnostic) =>
    emit({ type: 'warning', diagnostic }),
  );
  const qubes = existsSync(site.qubesdSocket) ? new AdminClient(site.qubesdSocket) : undefined;
  const hasQube = async (name: string): Promise<boolean> => Boolean(qubes && (await findQube(qubes, name)));
  const dom0 = { site, host, pillarFiles, qubes, hasQube, renderPillar, guardPolicy: policy.guarded.bind(policy) };
  const context = await createContext({
    id,
    settings,
    grains,
    pillar: new PyDict(),
    host,
    files,
    dom0,
    emit,
    stop,
    states: builtInStates,
    functions: builtInFunctions,
  });
  return { context, filesForQubes, policy };
}

/** The machine that qctl runs on. Close `context.host` when done. */
export async function openDom0(site: Site, settings: Settings, emit: Emit, stop: AbortSignal): Promise<Dom0> {
  const policy = new PolicyGuard(site.adaptHost(localHost()));
  const { host } = policy;
  const id = settings.string('id') ?? host.facts.hostname;
  return withTrees(site, { id, settings, host, emit, stop, grains: await collectGrains(host, id, settings) }, policy);
}

/** The same machine with its trees read afresh, once states may have changed them. */
export const rereadTrees = ({ context, policy }: Dom0): Promise<Dom0> => withTrees(context.dom0!.site, context, policy);
