export { list_added } from './added.ts';
export { hold, install, purge, refresh_db, remove, unhold, upgrade } from './change.ts';
export { latest_version as available_version, latest_version, list_upgrades, upgrade_available } from './available.ts';
export { list_holds, list_pkgs, normalize_name, owner, version, version_cmp, which } from './installed.ts';
