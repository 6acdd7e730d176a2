export * from './accounts.ts';
export * from './find.ts';
export * from './inspect.ts';
export { get_hash as get_sum } from './inspect.ts';
export * from './manage.ts';
export * from './names.ts';
export { contains, contains_regex, grep, read, search } from './read.ts';
export * from './write.ts';
