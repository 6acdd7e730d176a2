export {
  equals,
  filterByGrain as filter_by,
  get,
  get as fetch,
  hasValue as has_value,
  item,
  items,
  ls,
} from './read.ts';
export { append, delkey, delval, remove, set, setval, setvals } from './write.ts';
