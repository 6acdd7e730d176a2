import { randomBytes } from 'node:crypto';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { Host } from '../../engine/host/host.ts';
import { runChecked, runTool } from '../../system/tool.ts';

/** An entry of /etc/shadow, by Salt's names. An empty number is -1. */
export type Shadow = Record<'lstchg' | 'min' | 'max' | 'warn' | 'inact' | 'expire', number> & { passwd: string };

export async function readShadow(host: Host, name: string): Promise<Shadow> {
  const { status, stdout } = await runTool(host, ['getent', 'shadow', name]);
  if (status !== 0) throw new QctlError(`cannot read the shadow entry of ${name}`, { hint: 'Only root can.' });
  const [, passwd = '', ...rest] = stdout.trimEnd().split(':');
  const [lstchg = -1, min = -1, max = -1, warn = -1, inact = -1, expire = -1] = rest.map((days) => Number(days || -1));
  return { passwd, lstchg, min, max, warn, inact, expire };
}

/** The hash goes in on stdin, where no other process can see it. */
export async function setPasswordHash(host: Host, name: string, hash: string): Promise<void> {
  await runChecked(host, ['chpasswd', '--encrypted'], { stdin: `${name}:${hash}\n` });
}

/** The host's own crypt(3) knows every scheme that its shadow file can hold. */
const CRYPT = `
import ctypes, ctypes.util, sys
crypt = ctypes.CDLL(ctypes.util.find_library("crypt")).crypt
crypt.restype = ctypes.c_char_p
setting, password = sys.stdin.buffer.read().split(b"\\n", 1)
sys.stdout.buffer.write(crypt(password, setting) or b"")
`;

/** The current hash if it is this password's, or else a new one. */
export async function hashPassword(host: Host, password: string, current = ''): Promise<string> {
  const crypt = (setting: string): Promise<string> =>
    runChecked(host, ['python3', '-I', '-c', CRYPT], { stdin: `${setting}\n${password}` });
  if (current.startsWith('$') && (await crypt(current)) === current) return current;
  const hash = await crypt(`$6$${randomBytes(12).toString('base64').replaceAll('+', '.')}`);
  if (!hash.startsWith('$6$')) throw new QctlError('the password could not be hashed');
  return hash;
}
