export { getent, info, list_groups, list_users, primary_group } from './query.ts';
