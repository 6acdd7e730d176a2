import { posix } from 'node:path';
import { cannot } from '../../engine/host/errors.ts';
import { FOLDER_GROUPS, FOLDER_USERS, FolderOwners, OWNERS_FILE } from './owners.ts';
import { FolderPaths } from './paths.ts';
import { HostError, type Host } from '../../engine/host/host.ts';
import { entryPath } from '../../engine/host/path.ts';

/** What describes the system, and is read from the machine where the folder has none of its own. */
const MACHINE_FILE = /^\/(etc\/(os-release|machine-id|debian_version)|usr\/lib\/os-release|proc\/(meminfo|cpuinfo))$/;

export const NO_COMMANDS = 'a plain-folder sandbox cannot run commands; create and use the sandbox as root for that';

/** A host whose whole file system is one folder of another. It serves the sandbox of an ordinary user. */
export function confineToFolder(machine: Host, folder: string): Host {
  const root = posix.resolve(folder);
  const paths = new FolderPaths(machine, root);
  const owners = new FolderOwners(machine, root);

  /** Gives `work` the path on the machine and the resolved one. Its errors name paths as the state knows them. */
  async function at<T>(path: string, follow: boolean, work: (real: string, inside: string) => Promise<T>): Promise<T> {
    try {
      const inside = await paths.resolve(path, follow);
      return await work(paths.onMachine(inside), inside);
    } catch (error) {
      throw error instanceof HostError ? new HostError(error.message.replaceAll(`${root}/`, '/'), error.code) : error;
    }
  }

  const readable = async (real: string, inside: string): Promise<string> =>
    MACHINE_FILE.test(inside) && !(await machine.stat(real)) ? machine.realpath(inside) : real;

  return {
    facts: { ...machine.facts, uid: 0, gid: 0 },

    stat: (path, options) =>
      at(path, options?.follow ?? false, async (real, inside) => {
        const info = await machine.stat(await readable(real, inside));
        return info && { ...info, ...(await owners.of(inside)) };
      }),
    list: (path) =>
      at(path, true, async (real, inside) => {
        const entries = (await machine.list(real)).filter(({ name }) => inside + name !== OWNERS_FILE);
        return Promise.all(
          entries.map(async (info) => ({ ...info, ...(await owners.of(posix.join(inside, info.name))) })),
        );
      }),
    realpath: (path) => paths.resolve(path, true),
    read: (path, range) => at(path, true, async (real, inside) => machine.read(await readable(real, inside), range)),
    hash: (path, algorithm) =>
      at(path, true, async (real, inside) => machine.hash(await readable(real, inside), algorithm)),

    write: (path, content, attributes) =>
      at(path, false, async (real, inside) => {
        const source = 'copyOf' in content ? { copyOf: await at(content.copyOf, true, readable) } : content;
        await machine.write(real, source, { mode: attributes?.mode, basedOn: attributes?.basedOn });
        await owners.set(inside, attributes);
      }),
    append: (path, bytes) => at(path, true, (real) => machine.append(real, bytes)),
    mkdir: (path, attributes) =>
      at(path, false, async (real, inside) => {
        await machine.mkdir(real, { mode: attributes?.mode });
        await owners.set(inside, attributes);
      }),
    symlink: (target, path) => at(path, false, (real) => machine.symlink(target, real)),
    hardlink: (target, path) => at(target, false, (from) => at(path, false, (real) => machine.hardlink(from, real))),
    rename: (from, to) =>
      at(from, false, (realFrom, insideFrom) =>
        at(to, false, async (realTo, insideTo) => {
          await machine.rename(realFrom, realTo);
          await owners.move(insideFrom, insideTo);
        }),
      ),
    remove: async (path) =>
      at(entryPath(path), false, async (real, inside) => {
        await machine.remove(real);
        await owners.move(inside);
      }),
    setAttributes: (path, { uid, gid, ...others }) =>
      at(path, false, async (real, inside) => {
        await machine.setAttributes(real, others);
        await owners.set(inside, { uid, gid });
      }),
    async temporaryFolder(options) {
      if (options?.parent !== undefined) {
        return at(options.parent, true, async (parent, inside) =>
          posix.join(inside, posix.basename(await machine.temporaryFolder({ ...options, parent }))),
        );
      }
      paths.temporary.push(await machine.temporaryFolder(options));
      return paths.temporary.at(-1)!;
    },
    endState: () => machine.endState(),
    download: (url, path, options) => at(path, false, (real) => machine.download(url, real, options)),

    run: (argv) => Promise.reject(cannot(`run ${argv[0]}`, NO_COMMANDS)),
    startPython: () => Promise.reject(cannot("run the tree's Python", NO_COMMANDS)),
    which: (program) => machine.which(program),
    setEnvironment: (variables) => machine.setEnvironment(variables),
    user: async (key) => FOLDER_USERS.find(({ name, uid }) => key === name || key === uid) ?? machine.user(key),
    group: async (key) => FOLDER_GROUPS.find(({ name, gid }) => key === name || key === gid) ?? machine.group(key),
    close: () => machine.close(),
  };
}
