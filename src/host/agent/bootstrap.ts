import { installedText } from '../../bundle/installed.ts';

/** One line that ends the shell, then the agent's text. The agent reads its requests from the same stdin. */
export function agentBootstrap(): Buffer {
  const source = Buffer.from(installedText('targets/agent.py'));
  const loader = `import sys; exec(compile(sys.stdin.buffer.read(${source.length}), "qctl-agent", "exec"))`;
  return Buffer.concat([Buffer.from(`exec /usr/bin/python3 -I -S -B -X utf8 -c '${loader}'\n`), source]);
}
