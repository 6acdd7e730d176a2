/** The paths that lie on a qube's private volume. All others are on its root volume. */
export const PRIVATE_VOLUME = /^\/(rw|home|usr\/local|var\/spool\/cron)(\/|$)/;
