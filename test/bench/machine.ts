import os from 'node:os';
import { QCTL, temporaryFolder } from '../support/qctl.ts';
import { runOnce } from './run-once.ts';

async function versionOf(...program) {
  const { stdout } = await runOnce({ argv: [...program, '--version'], env: { ANSIBLE_HOME: temporaryFolder() } });
  return stdout.split('\n')[0];
}

/** The hardware and the versions. Asked before measuring, it also finds a wrong path early. */
export async function describeMachine(peers) {
  const versions = [await versionOf(process.execPath, QCTL), `Node ${process.versions.node}`];
  for (const program of ['python3', ...peers.values()]) versions.push(await versionOf(program));
  const hardware = [
    `${os.availableParallelism()} cores of ${os.cpus()[0]?.model ?? os.machine()}`,
    `${Math.round(os.totalmem() / 2 ** 30)} GiB`,
    `${os.type()} ${os.release()}`,
    `load ${os.loadavg()[0].toFixed(1)} at the start`,
    process.getuid() === 0 ? 'as root' : 'as an ordinary user',
  ];
  return `${hardware.join(', ')}.\n${versions.join(', ')}.`;
}
