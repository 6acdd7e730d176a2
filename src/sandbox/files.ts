import fs from 'node:fs';
import path from 'node:path';

/** Writes a file and the folders above it. A reader sees the old text or the new, never a part. */
export function putFile(file: string, text: string | Buffer, mode = 0o644): void {
  const draft = `${file}.${process.pid}.new`;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(draft, text, { mode });
  fs.renameSync(draft, file);
}

export function putLink(link: string, target: string): void {
  fs.mkdirSync(path.dirname(link), { recursive: true });
  fs.rmSync(link, { force: true });
  fs.symlinkSync(target, link);
}

/** Whether any step of `name` is a link. From outside a qube, its links lead to this machine's own files. */
export function crossesLink(root: string, name: string): boolean {
  return name.split('/').some((_, index, steps) => {
    return fs.lstatSync(path.join(root, ...steps.slice(0, index + 1)), { throwIfNoEntry: false })?.isSymbolicLink();
  });
}

/** Makes none behind a link, nor in the place of one. */
export function putFolders(root: string, names: readonly string[]): void {
  for (const name of names) if (!crossesLink(root, name)) fs.mkdirSync(path.join(root, name), { recursive: true });
}

export function readIfThere(file: string): string {
  try {
    return fs.readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

/** A short, plain path to a folder, which holds for as long as this process lives. */
export function throughDescriptor(folder: string): string {
  return `/proc/${fs.readlinkSync('/proc/self')}/fd/${fs.openSync(folder, 'r')}`;
}

/** The folder as an entry of PATH, which cannot hold a colon. */
export const asPathEntry = (folder: string): string => (folder.includes(':') ? throughDescriptor(folder) : folder);
