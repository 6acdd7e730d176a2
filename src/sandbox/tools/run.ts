import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { Qube } from '../../qubesd/qubes.ts';
import { shellWord, statusOf } from '../commands.ts';
import { CHOOSING, chosenQubes, misuse, needQube, type Invocation, type Tool } from './tool.ts';

async function runIn({ admin, site, has, value }: Invocation, qube: Qube, command: readonly string[]): Promise<number> {
  if (qube.state === 'Halted' && has('no-autostart')) throw new QctlError(`${qube.name} is not running`);
  await admin.call('admin.vm.Start', qube.name);
  // One word is a command line for a shell, and several are a program with its arguments.
  const line = command.length === 1 && !has('no-shell') ? command.join() : command.map(shellWord).join(' ');
  const call = has('service') ? `QUBESRPC ${command.join()} dom0` : `exec bash -c ${shellWord(line)}`;
  const isFiltered = has('filter-escape-chars') || (process.stdout.isTTY && !has('no-filter-escape-chars'));
  const local = value('localcmd');
  const flags = [...(isFiltered ? ['-t', '-T'] : []), ...(local ? ['-l', local] : []), '-d', qube.name];
  if (!has('quiet') && !has('pass-io')) process.stderr.write(`Running '${line}' on ${qube.name}\n`);
  const stdio = has('pass-io') || local ? 'inherit' : 'ignore';
  return statusOf(site.qrexecClient, [...flags, `${value('user') ?? 'DEFAULT'}:${call}`], stdio);
}

async function runInDisposable(invocation: Invocation, template: string): Promise<number> {
  const { admin, words } = invocation;
  const name = await admin.call('admin.vm.CreateDisposable', template || 'dom0');
  try {
    return await runIn(invocation, await needQube(admin, name), words);
  } finally {
    // A disposable that did not start is gone already.
    await admin.call('admin.vm.Kill', name).catch(() => undefined);
  }
}

export const qvmRun: Tool = {
  usage: '[--user USER] [--pass-io] [--no-autostart] [--service] (QUBE | --all | --dispvm[=TEMPLATE]) COMMAND [ARG...]',
  flags: `${CHOOSING} user|u= pass-io|p localcmd= autostart|auto|a no-autostart|no-auto|n gui no-gui|nogui service
    no-shell dispvm? filter-escape-chars no-filter-escape-chars no-color-output|no-colour-output
    no-color-stderr|no-colour-stderr`,
  flagsEndAfter: 2,
  async run(invocation) {
    const { words, has, value } = invocation;
    if (process.env.QCTL_FOLDER_ROOT)
      throw new QctlError('this sandbox is made of plain folders, whose qubes run no commands');
    const named = has('all') || has('dispvm') ? 0 : 1;
    if (words.length <= named) misuse('give a command');
    if (has('dispvm')) return runInDisposable(invocation, value('dispvm') ?? '');
    const qubes = await chosenQubes({ ...invocation, words: words.slice(0, named) });
    let worst = 0;
    for (const qube of qubes.filter(({ state }) => !has('all') || state === 'Running')) {
      worst = Math.max(worst, await runIn(invocation, qube, words.slice(named)));
    }
    return worst;
  },
};
