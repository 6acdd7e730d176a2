import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { shellQuote } from '../../src/base/python/shlex.ts';
import { until } from './fleet.ts';
import { QCTL, temporaryFolder } from './qctl.ts';

/** Outlives its terminal, passes a hang-up on as a shell does, and notes the process ID and how the process ended. */
const SHELL = `
import os, signal, subprocess, sys
def note(name, number):
    with open(f"{sys.argv[1]}/draft", "w") as file: file.write(str(number))
    os.rename(file.name, f"{sys.argv[1]}/{name}")
print("earlier output", flush=True)
child = subprocess.Popen(sys.argv[2:])
signal.signal(signal.SIGINT, signal.SIG_IGN)
signal.signal(signal.SIGHUP, lambda *_: child.send_signal(signal.SIGHUP))
note("pid", child.pid)
note("status", child.wait())
os.read(0, 1)`;

/** Runs qctl in a terminal of 80x24, in a tmux server of its own that ends with the test. */
export async function inTerminal(t, args, variables = []) {
  const folder = temporaryFolder();
  const env = {
    TMUX_TMPDIR: folder,
    TMUX: undefined,
    NO_COLOR: undefined,
    NODE_EXTRA_CA_CERTS: undefined,
    LC_ALL: 'C.UTF-8',
  };
  const tmux = (...words) => execa('tmux', ['-L', 'qctl', '-f', '/dev/null', ...words], { env });
  const close = () => tmux('kill-server').catch(() => undefined);
  t.after(close);
  const argv = ['python3', '-c', SHELL, folder, 'env', ...variables, process.execPath, QCTL, ...args];
  await tmux('new-session', '-d', '-x', '80', '-y', '24', `exec ${argv.map(shellQuote).join(' ')}`);

  const capture = async (...flags) => (await tmux('capture-pane', '-p', ...flags)).stdout;
  async function noted(name) {
    await until(() => fs.existsSync(path.join(folder, name)));
    return Number(fs.readFileSync(path.join(folder, name), 'utf8'));
  }
  async function shows(pattern, ...flags) {
    let screen;
    await until(async () => pattern.test((screen = await capture(...flags))), 4).catch(() => {
      throw new Error(`${pattern} never showed:\n${screen}`);
    });
    return screen;
  }
  return {
    close,
    /** Waits for the screen to match, and gives its text. */
    shows,
    /** The screen with its escapes. */
    coloured: () => capture('-e'),
    type: (...keys) => tmux('send-keys', ...keys),
    resize: (columns, rows) => tmux('resize-window', '-x', String(columns), '-y', String(rows)),
    signal: async (name) => process.kill(await noted('pid'), name),
    /** The exit status, or minus the number of the signal that ended it. */
    status: () => noted('status'),
    /** All that is left in the terminal once the run has ended. */
    scrollback: (...flags) => shows(/ failed in /, '-J', '-S', '-', ...flags),
    modes: async () => (await tmux('display', '-p', 'alternate=#{alternate_on} cursor=#{cursor_flag}')).stdout,
  };
}
