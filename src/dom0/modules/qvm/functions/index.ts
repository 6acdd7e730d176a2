export * from './act.ts';
export { check, state } from './ask.ts';
export { info as template_info, install as template_install } from './templates.ts';
