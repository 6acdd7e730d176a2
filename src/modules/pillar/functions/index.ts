export { filterByPillar as filter_by, get, get as fetch, item, keys, raw } from './get.ts';
export { items, items as data, ls, obfuscate } from './items.ts';
