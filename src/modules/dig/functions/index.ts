export { A, A as a, AAAA, AAAA as aaaa } from './addresses.ts';
