import type { Settings } from '../config/settings.ts';
import type { Host } from '../host/host.ts';
import type { PyDict } from '../render/python/dict.ts';

/** The grains of the machine behind `host`, under its own grains file and then the setting `grains`. */
export function collectGrains(_host: Host, _id: string, _settings: Settings): Promise<PyDict> {
  throw new Error('not built yet');
}
