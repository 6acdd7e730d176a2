import os from 'node:os';
import type { Facts } from '../../engine/host/host.ts';

export function localFacts(environment: Record<string, string>): Facts {
  const umask = process.umask(0o077);
  process.umask(umask);
  return {
    hostname: os.hostname(),
    kernel: { name: os.type(), release: os.release(), version: os.version() },
    machine: os.machine(),
    cpus: os.availableParallelism(),
    uid: process.geteuid?.() ?? 0,
    gid: process.getegid?.() ?? 0,
    umask,
    environment,
  };
}
