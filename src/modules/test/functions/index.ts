export { alwaysFalse as false, alwaysTrue as true, echo, exception, ping, retcode, sleep, version } from './probes.ts';
export {
  showArguments as arg,
  showArguments as arg_clean,
  showKeywords as kwarg,
  showTypes as arg_type,
} from './probes.ts';
