import { once } from 'node:events';
import fs from 'node:fs';
import type { Server } from 'node:net';
import { shellWord } from '../commands.ts';
import { putFile, putFolders } from '../files.ts';
import { SANDBOX_IN_DOM0, type Layout } from '../layout.ts';
import { Folders } from '../machines/folders.ts';
import type { Machines } from '../machines/machines.ts';
import { Namespaces } from '../machines/namespaces.ts';
import { Storage } from '../machines/storage.ts';
import { writeSystemLayers } from '../machines/system-layers.ts';
import { Fleet } from '../model/fleet.ts';
import { loadState } from '../model/state.ts';
import qrexecClient from '../scripts/qrexec-client.sh' with { type: 'text' };
import { TOOLS } from '../tools/index.ts';
import { adminServer } from './admin-server.ts';
import { controlServer } from './control.ts';
import { Disposables } from './disposables.ts';
import { Journal } from './journal.ts';
import { SandboxPower } from './power.ts';
import { RELAY_SOCKET, relayServer, serveQubes } from './qrexec-relay.ts';
import { Visits } from './visits.ts';

/** With no command in the sandbox and no qube running, the daemon ends after this long. */
export const IDLE_SECONDS = 60;
/** With qubes running, it halts them and ends after this long without a command. */
export const ABANDONED_SECONDS = 24 * 3600;

function writeTools(layout: Layout): void {
  const program = layout.form === 'folders' ? layout.program : `${SANDBOX_IN_DOM0}/program.cjs`;
  const node = layout.form === 'folders' ? process.execPath : '/usr/bin/node';
  for (const name of Object.keys(TOOLS)) {
    putFile(layout.own('bin', name), `#!/bin/sh\nexec ${shellWord(node)} ${shellWord(program)} ${name} "$@"\n`, 0o755);
  }
  putFile(layout.own('bin/qrexec-client'), qrexecClient, 0o755);
  putFolders(layout.own('run'), ['qubes']);
}

async function machinesFor(layout: Layout, storage: Storage): Promise<Machines> {
  if (layout.form === 'folders') return new Folders(layout, storage);
  await writeSystemLayers(layout);
  return new Namespaces(layout, storage);
}

/** The name is relative to the daemon's folder, because the path of a socket must be short. */
async function listen(server: Server, name: string, mode: number): Promise<void> {
  fs.rmSync(name, { force: true });
  await once(server.listen({ path: name, backlog: 4096 }), 'listening');
  fs.chmodSync(name, mode);
}

/** Runs the sandbox's qubesd. It prints a line once it listens. */
export async function runDaemon(layout: Layout): Promise<void> {
  process.umask(0o022);
  const fleet = new Fleet(loadState(layout));
  const journal = new Journal(layout, fleet);
  const storage = new Storage(layout, fleet);
  writeTools(layout);
  const machines = await machinesFor(layout, storage);
  const power = new SandboxPower(layout, fleet, storage, machines);
  const system = { fleet, storage, power, disposables: new Disposables(fleet, power) };
  const visits = new Visits(system, machines);
  const haltAll = (): Promise<unknown> =>
    Promise.allSettled(fleet.all.filter(({ boot }) => boot).map((qube) => power.halt(qube)));

  const control = controlServer(visits, stop);
  function stop(): void {
    control.close();
    void haltAll().then(() => process.exit());
  }

  // What ran when the last daemon died has ended with it, as in a power cut.
  await haltAll();
  await listen(adminServer(system, journal), 'qubesd.sock', layout.form === 'folders' ? 0o600 : 0o660);
  if (layout.form === 'namespaces') await listen(relayServer(visits), RELAY_SOCKET, 0o660);
  serveQubes(layout, fleet, visits);
  await listen(control, 'control.sock', 0o600);
  system.disposables.refill();
  process.on('SIGTERM', stop);
  const lock = fs.statSync(layout.lock).ino;
  setInterval(() => {
    const isBusy = fleet.all.some((qube) => qube.boot && !system.disposables.isSpare(qube));
    const idleSeconds = visits.open > 0 ? 0 : (Date.now() - visits.lastLeft) / 1000;
    const isRemoved = fs.statSync(layout.lock, { throwIfNoEntry: false })?.ino !== lock;
    if (isRemoved || idleSeconds > (isBusy ? ABANDONED_SECONDS : IDLE_SECONDS)) stop();
  }, 1000);
  fs.writeSync(1, 'ready\n');
}
