/** A path without the slashes at its end, with which a link would stand for the folder that it points at. */
export function entryItself(path: string): string {
  return path.replace(/(?<=[^/])\/+$/, '');
}

export const isWithin = (folder: string, path: string): boolean => path === folder || path.startsWith(`${folder}/`);
