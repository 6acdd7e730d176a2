export {
  envs,
  listFiles as file_list,
  listFolders as dir_list,
  listLinks as symlink_list,
} from '../../cp/functions/list.ts';
export { update } from './update.ts';
