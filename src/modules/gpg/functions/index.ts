export * from './keys.ts';
export * from './messages.ts';
