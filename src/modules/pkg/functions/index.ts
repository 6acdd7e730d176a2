export { list_added } from './added.ts';
export { hold, install, purge, refresh_db, remove, unhold, upgrade } from './change.ts';
export {
  latest_version as available_version,
  latest_version,
  list_repo_pkgs,
  list_upgrades,
  upgrade_available,
} from './available.ts';
export { file_dict, file_list } from './files.ts';
export { list_holds, list_pkgs, normalize_name, owner, version, version_cmp, which } from './installed.ts';
