export { auto } from './auto.ts';
export { install } from './install.ts';
export { remove } from './remove.ts';
export { set } from './set.ts';
