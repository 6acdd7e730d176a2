export { getStr as get_str } from './text.ts';
