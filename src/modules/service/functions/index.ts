export * from './change.ts';
export * from './query.ts';
