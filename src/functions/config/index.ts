export { get, items, option } from './lookup.ts';
