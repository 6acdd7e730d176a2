export * from './active.ts';
export * from './fstab.ts';
