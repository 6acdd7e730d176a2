export * from './apply.ts';
export * from './show.ts';
