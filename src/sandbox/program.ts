// The sandbox's own program: its qubesd, and each command of its dom0. The first argument says which.
import { describeError } from '../base/diagnostics/format.ts';
import { findSandbox } from './layout.ts';
import { TOOLS } from './tools/index.ts';
import { runTool } from './tools/tool.ts';

async function main([name = '', ...args]: string[]): Promise<number | void> {
  // The daemon is started in the sandbox's `run` folder.
  if (name === 'qubesd') return (await import('./qubesd/daemon.ts')).runDaemon(findSandbox('../..'));
  if (name === 'open-proxy-port') return (await import('./machines/updates-proxy.ts')).openProxyPort();
  if (name === 'call-through-daemon') return (await import('./qubesd/qrexec-relay.ts')).callThroughDaemon(args);
  if (name === 'qube-call') return (await import('./qubesd/qube-call.ts')).serveQubeCall(args);
  const tool = TOOLS[name];
  if (!tool) throw new Error('the sandbox has no such command');
  // A reader such as `head` may leave early.
  process.stdout.on('error', () => undefined);
  return runTool(name, tool, args);
}

main(process.argv.slice(2)).then(
  (status) => (process.exitCode = status ?? 0),
  (error: unknown) => {
    process.stderr.write(`${process.argv[2]}: ${describeError(error)}\n`);
    process.exit(1);
  },
);
