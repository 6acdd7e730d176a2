export { cacheFile as cache_file, getFile as get_file, getFileStr as get_file_str } from './fetch.ts';
export { getTemplate as get_template, hashFile as hash_file, statFile as stat_file } from './fetch.ts';
export { envs, listFiles as list_master, listFolders as list_master_dirs } from './list.ts';
export { listLinks as list_master_symlinks, listStates as list_states } from './list.ts';
export { getDir as get_dir, getUrl as get_url } from './fetch.ts';
