import { installedText } from '../../base/installed.ts';

/** One line that ends the shell, then the text of the agent's two modules. The agent reads its requests from the same stdin. */
export function agentBootstrap(): Buffer {
  const sources = ['agent_files', 'agent'].map((name) => ({
    name,
    text: Buffer.from(installedText(`targets/${name}.py`)),
  }));
  const loader = sources.map(({ name, text }) => {
    const code = `compile(sys.stdin.buffer.read(${text.length}), "qctl-${name}", "exec")`;
    return `exec(${code}, vars(sys.modules.setdefault("${name}", type(sys)("${name}"))))`;
  });
  const line = `exec /usr/bin/python3 -I -S -B -X utf8 -c 'import sys; ${loader.join('; ')}'\n`;
  return Buffer.concat([Buffer.from(line), ...sources.map(({ text }) => text)]);
}
