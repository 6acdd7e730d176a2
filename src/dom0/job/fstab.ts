export type Mount = readonly [source: string, target: string, type: string, options: string];

const escaped = (field: string): string =>
  field.replace(/[\t-\r \\#]/g, (letter) => `\\${letter.charCodeAt(0).toString(8).padStart(3, '0')}`);

/** One table lets one `mount` process make many mounts. */
export const fstabOf = (mounts: readonly Mount[]): string =>
  mounts.map((mount) => `${mount.map(escaped).join(' ')} 0 0\n`).join('');
