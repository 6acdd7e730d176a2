export * from './known-hosts.ts';
