export { refresh as clear_cache, refresh as clear_job_cache, refresh as pillar_refresh } from './sync.ts';
export { refresh as refresh_beacons, refreshGrains as refresh_grains, refresh as refresh_matchers } from './sync.ts';
export { refresh as refresh_modules, refresh as refresh_pillar, syncAll as sync_all } from './sync.ts';
export {
  syncOneKind as sync_beacons,
  syncOneKind as sync_clouds,
  syncOneKind as sync_engines,
  syncOneKind as sync_executors,
  syncOneKind as sync_grains,
  syncOneKind as sync_log_handlers,
  syncOneKind as sync_matchers,
  syncOneKind as sync_modules,
  syncOneKind as sync_output,
  syncOneKind as sync_outputters,
  syncOneKind as sync_pillar,
  syncOneKind as sync_proxymodules,
  syncOneKind as sync_renderers,
  syncOneKind as sync_returners,
  syncOneKind as sync_sdb,
  syncOneKind as sync_serializers,
  syncOneKind as sync_states,
  syncOneKind as sync_thorium,
  syncOneKind as sync_tops,
  syncOneKind as sync_utils,
  syncOneKind as sync_wrapper,
} from './sync.ts';
