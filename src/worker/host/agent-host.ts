import { tooMuchOutput } from '../../engine/host/errors.ts';
import {
  HostError,
  type Attributes,
  type FileInfo,
  type Host,
  type ProcessOptions,
  type CommandExit,
} from '../../engine/host/host.ts';
import { changeVariables, prepareLaunch, placesOf } from '../../engine/host/launch.ts';
import { CommandOutput } from '../../engine/host/output.ts';
import { entryPath } from '../../engine/host/path.ts';
import { temporaryFolders } from '../../engine/host/temporary.ts';
import { agentBootstrap } from '../../protocol/from-agent/bootstrap.ts';
import { AgentConnection, type AgentChannel } from '../../protocol/from-agent/connection.ts';
import { MAX_FOLDER_ENTRIES, AGENT_TIMEOUTS, type AgentTimeouts } from '../../protocol/from-agent/limits.ts';
import { describe, download, readFile, writeFile } from './transfer.ts';

export type { AgentChannel };

/** Callers may pass an object with more in it, such as a whole `FileInfo`. */
const only = ({ mode, uid, gid }: Attributes = {}): Attributes => ({ mode, uid, gid });

async function run(
  agent: AgentConnection,
  host: Host,
  argv: readonly string[],
  options: ProcessOptions,
): Promise<CommandExit> {
  const {
    cwd,
    umask,
    background,
    stdin = '',
    timeoutSeconds: seconds,
    mergeStderr: merge,
    discardOutput: discard,
  } = options;
  const [program = ''] = argv;
  const launch = await prepareLaunch(host, program, options);
  const output = new CommandOutput(options);
  const args = { argv, ...launch, cwd, umask, seconds, merge, background, discard, most: output.limit };
  const { value } = await agent.call('run', `run ${program}`, args, {
    body: Buffer.from(stdin),
    output,
    seconds: seconds || undefined,
  });
  if (value.ended === 'flood') throw tooMuchOutput(program, output.limit);
  return { pid: value.pid, status: value.status, timedOut: value.ended === 'timeout', ...output.result() };
}

async function which(host: Host, program: string): Promise<string | undefined> {
  const places = placesOf(program, host.facts.environment.PATH);
  const look = (path: string): Promise<FileInfo | undefined> =>
    host
      .stat(path, { follow: true })
      .catch((error) => (error instanceof HostError ? undefined : Promise.reject(error as Error)));
  const found = await Promise.all(places.map(look));
  return places[found.findIndex((info) => info?.kind === 'file' && info.mode & 0o111)];
}

/** Sends the agent down the channel and waits for its greeting. */
export function connectAgent(channel: AgentChannel, timeouts: AgentTimeouts = AGENT_TIMEOUTS): Promise<Host> {
  channel.write(agentBootstrap());
  return attachAgent(channel, timeouts);
}

/** For a channel that has been sent the agent already. */
export async function attachAgent(channel: AgentChannel, timeouts: AgentTimeouts = AGENT_TIMEOUTS): Promise<Host> {
  const agent = new AgentConnection(channel, timeouts);
  const { value: facts } = await agent.call('facts', 'start the agent', {});
  const { environment } = facts;

  const host: Host = {
    facts,
    stat: (path, options) => describe(agent, path, options),
    async list(path) {
      const { value } = await agent.call('list', `list ${path}`, { path, most: MAX_FOLDER_ENTRIES });
      return value.sort((a, b) => (a.name < b.name ? -1 : 1));
    },
    realpath: async (path) => (await agent.call('realpath', `resolve ${path}`, { filename: path })).value,
    read: (path, range) => readFile(agent, path, range),
    hash: async (path, algorithm) => (await agent.call('hash', `read ${path}`, { path, algorithm })).value,

    write: (path, content, options) => writeFile(agent, path, content, only(options), options?.basedOn),
    append: async (path, body) => void (await agent.call('append', `write ${path}`, { path }, { body })),
    mkdir: async (path, attributes) =>
      void (await agent.call('mkdir', `make the folder ${path}`, { path, ...only(attributes) })),
    symlink: async (target, path) => void (await agent.call('link', `link ${path}`, { target, path, hard: false })),
    hardlink: async (target, path) => void (await agent.call('link', `link ${path}`, { target, path, hard: true })),
    rename: async (src, dst) => void (await agent.call('rename', `rename ${src} to ${dst}`, { src, dst })),
    remove: async (path) => void (await agent.call('remove', `remove ${path}`, { path: entryPath(path) })),
    async setAttributes(path, { atime, mtime, ...attributes }) {
      await agent.call('attributes', `change ${path}`, { path, atime, mtime, ...only(attributes) });
    },
    ...temporaryFolders(
      environment,
      async (parent) => (await agent.call('temporary', `make a temporary folder in ${parent}`, { parent })).value,
      (folder) => host.remove(folder),
    ),
    download: (url, path, options = {}) => download(agent, url, path, options),

    run: (argv, options = {}) => run(agent, host, argv, options),
    startPython: async () => (await import('./python.ts')).startPython(agent, environment),
    which: (program) => which(host, program),
    setEnvironment: (variables) => Promise.resolve(changeVariables(environment, variables)),
    user: async (key) => (await agent.call('user', `look up the user ${key}`, { key })).value,
    group: async (key) => (await agent.call('group', `look up the group ${key}`, { key })).value,
    close: () => agent.close(),
  };
  return host;
}
