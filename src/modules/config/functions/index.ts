export { get, items, manageMode as manage_mode, merge, option } from './lookup.ts';
