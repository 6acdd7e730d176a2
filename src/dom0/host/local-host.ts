import fs from 'node:fs';
import { shownUrl } from '../../engine/host/errors.ts';
import type { Host } from '../../engine/host/host.ts';
import { changeVariables } from '../../engine/host/launch.ts';
import { entryPath } from '../../engine/host/path.ts';
import { temporaryFolders } from '../../engine/host/temporary.ts';
import { findGroup, findUser } from './accounts.ts';
import { LocalCommands } from './commands.ts';
import { readBetweenEdits } from './edit-lock.ts';
import { changeAttributes, draftIn, makeFolder, removeTree, removeUnfinished, replace } from './entries.ts';
import { localFacts } from './facts.ts';
import { findProgram } from './programs.ts';
import { describe, hashFile, listFolder, peek, readFile, resolveLinks } from './read.ts';
import { attempt, native } from './system-call.ts';
import { append, writeFile } from './write.ts';

/** What each open host must undo should the process end. One listener serves them all. */
const cleanUps = new Set<() => void>();
const cleanUpAll = (): void => cleanUps.forEach((cleanUp) => cleanUp());

/** The bare machine. States get it through `Site.adaptHost`. */
export function localHost(): Host {
  const environment = { ...process.env } as Record<string, string>;
  const facts = localFacts(environment);
  const temporary: string[] = [];
  const pythons = new Set<() => void>();

  const host: Host = {
    facts,
    stat: (path, options) =>
      attempt(`look at ${path}`, () => (options?.willRead ? peek : describe)(path, options?.follow)),
    list: (path) => attempt(`list ${path}`, () => listFolder(path)),
    realpath: (path) => attempt(`resolve ${path}`, () => resolveLinks(path)),
    read: (path, range) => attempt(`read ${path}`, () => (range ? readFile(path, range) : readBetweenEdits(path))),
    hash: (path, algorithm) => attempt(`read ${path}`, () => hashFile(path, algorithm)),

    write: (path, content, attributes = {}) =>
      attempt(`write ${path}`, () => writeFile(path, content, attributes, facts.umask)),
    append: (path, bytes) => attempt(`write ${path}`, () => append(path, bytes)),
    mkdir: (path, attributes = {}) => attempt(`make the folder ${path}`, () => makeFolder(path, attributes)),
    symlink: (target, path) =>
      attempt(`link ${path}`, () => replace(path, (draft) => fs.symlinkSync(native(target), native(draft)))),
    hardlink: (target, path) =>
      attempt(`link ${path}`, () => replace(path, (draft) => fs.linkSync(native(target), native(draft)))),
    rename: (from, to) => attempt(`rename ${from} to ${to}`, () => fs.renameSync(native(from), native(to))),
    remove: (path) => attempt(`remove ${path}`, () => removeTree(entryPath(path))),
    setAttributes: (path, attributes) => attempt(`change ${path}`, () => changeAttributes(path, attributes)),
    ...temporaryFolders(
      environment,
      (parent) =>
        attempt(`make a temporary folder in ${parent}`, () => {
          const folder = draftIn(parent);
          fs.mkdirSync(native(folder), 0o700);
          temporary.push(folder);
          return folder;
        }),
      (folder) => host.remove(folder),
    ),
    download: (url, path, options = {}) =>
      attempt(`download ${shownUrl(url)}`, async () => {
        const { openUrl } = await import('./download.ts');
        await writeFile(path, await openUrl(url, options), {}, facts.umask);
      }),

    run: (argv, options = {}) => attempt(`run ${argv[0]}`, () => commands.run(argv, options)),
    startPython: () =>
      attempt('start Python', async () => (await import('./python.ts')).startPython(environment, pythons)),
    which: (program) => Promise.resolve(findProgram(program, environment.PATH)),
    setEnvironment: (variables) => Promise.resolve(changeVariables(environment, variables)),
    user: (key) => attempt(`look up the user ${key}`, () => findUser(key)),
    group: (key) => attempt(`look up the group ${key}`, () => findGroup(key)),

    async close() {
      await commands.close();
      cleanUps.delete(leaveNothing);
      if (cleanUps.size === 0) process.off('exit', cleanUpAll);
      await attempt('remove temporary files', leaveNothing);
    },
  };
  const commands = new LocalCommands(host);

  function leaveNothing(): void {
    commands.killAll();
    pythons.forEach((end) => end());
    removeUnfinished();
    for (const folder of temporary.splice(0)) removeTree(folder);
  }
  if (cleanUps.add(leaveNothing).size === 1) process.on('exit', cleanUpAll);

  return host;
}
