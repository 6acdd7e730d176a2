import { CommandOutput } from '../../engine/host/output.ts';
import type { PythonLoader } from '../../engine/host/python.ts';
import type { AgentConnection } from '../../protocol/from-agent/connection.ts';
import { attachLoader, LOADER_COMMAND } from '../../protocol/from-python/loader.ts';
import { MAX_TURN_BYTES } from '../../protocol/from-python/messages.ts';

/** Has the agent start the loader of a tree's Python in the qube, and relay its lines. */
export async function startPython(agent: AgentConnection, environment: object): Promise<PythonLoader> {
  const { value: pid } = await agent.call('start', 'start Python', { argv: LOADER_COMMAND, environment });
  return attachLoader({
    async exchange(body) {
      const output = new CommandOutput({});
      await agent.call('exchange', 'reach Python', { pid, most: MAX_TURN_BYTES }, { body, output });
      if (output.total > MAX_TURN_BYTES) throw agent.distrust("Python's message is too long");
      return output.result().stdout;
    },
    close: () => void agent.call('end', 'end Python', { pid }).catch(() => undefined),
    distrust: (problem) => agent.distrust(problem),
  });
}
