/** Begins the name of the qube in which a template is rebuilt. The ID of its lock follows. */
export const SPARE_PREFIX = 'qctl-spare-';

export const spareIdOf = (name: string): string | undefined =>
  new RegExp(`^${SPARE_PREFIX}([\\da-f]{12})$`).exec(name)?.[1];
