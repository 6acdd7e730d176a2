export { disabled, enabled, getTop as get_top, isEnabled as is_enabled, report, report as status } from './report.ts';
