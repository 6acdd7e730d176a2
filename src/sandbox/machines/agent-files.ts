import fs from 'node:fs';
import path from 'node:path';
import { putFile } from '../files.ts';
import confined from '../scripts/confined.sh' with { type: 'text' };
import enter from '../scripts/enter.sh' with { type: 'text' };
import prepare from '../scripts/prepare.sh' with { type: 'text' };
import qrexecAgent from '../scripts/qrexec-agent.sh' with { type: 'text' };
import qrexecClientVm from '../scripts/qrexec-client-vm.py' with { type: 'text' };
import sudo from '../scripts/sudo.sh' with { type: 'text' };
import vmexec from '../scripts/vmexec.sh' with { type: 'text' };

const script = (line: string): string => `#!/bin/sh\n${line}\n`;
const shell = script('exec bash');

const ENTRANCE = { 'usr/lib/qubes/enter': enter, 'usr/lib/qubes/confined': confined };

const AGENT = {
  'usr/lib/qubes/qrexec-agent': qrexecAgent,
  'usr/lib/qubes/init/prepare': prepare,
  'usr/bin/qrexec-client-vm': qrexecClientVm,
  'usr/lib/qubes/qrexec-client-vm': script('exec /usr/bin/qrexec-client-vm "$@"'),
  'usr/bin/qubesdb-read': script('cat "${QCTL_QUBE_INFO:-/run/qubes}/db/$1" 2>/dev/null || exit 2'),
  'etc/qubes-rpc/qubes.VMShell': shell,
  'etc/qubes-rpc/qubes.VMRootShell': shell,
  'etc/qubes-rpc/qubes.VMExec': vmexec,
  'etc/qubes-rpc/qubes.VMRootExec': vmexec,
  'etc/qubes-rpc/qubes.WaitForSession': script('exit 0'),
  'etc/qubes-rpc/qubes.WaitForRunningSystem': script(
    'until [ -n "$QCTL_FOLDER_ROOT" ] || [ -e /run/booted ]; do sleep 0.02; done',
  ),
};

function writeScripts(root: string, scripts: Record<string, string>): void {
  for (const [name, text] of Object.entries(scripts)) putFile(path.join(root, name), text, 0o755);
}

/** The scripts through which a command from outside the sandbox starts. */
export const writeEntrance = (root: string): void => writeScripts(root, ENTRANCE);

/** What the Qubes agent's packages put in a template. */
export const writeAgent = (root: string): void => writeScripts(root, AGENT);

/** Trees count on sudo, so a machine that has none gets a stand-in. */
export function provideSudo(root: string): void {
  if (!fs.existsSync('/usr/bin/sudo')) writeScripts(root, { 'usr/bin/sudo': sudo });
}
