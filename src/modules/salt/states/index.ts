export { state } from './state.ts';
