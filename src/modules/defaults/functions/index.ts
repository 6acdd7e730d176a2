export * from './get.ts';
export * from './merge.ts';
