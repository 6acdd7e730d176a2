export { banner } from './banner.ts';
export * from './boolstr.ts';
export * from './merge.ts';
export * from './paths.ts';
export * from './renderer.ts';
export * from './serialize.ts';
