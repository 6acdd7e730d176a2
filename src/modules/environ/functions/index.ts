export { get, hasValue as has_value, item, items, setenv, setval } from './variables.ts';
