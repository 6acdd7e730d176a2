import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import { addPythonGrains } from '../../../engine/extend/python/slot.ts';
import { rereadGrains } from '../../../system/grains-file.ts';

/** What Salt's `sync_all` reports on. */
const KINDS =
  'beacons clouds engines executors grains log_handlers matchers modules output pillar proxymodules renderers returners sdb serializers states thorium utils';

const NO_EFFECT = 'Has no effect.';
const syncArgs = {
  saltenv: arg.value(NO_EFFECT),
  refresh: arg.value(NO_EFFECT),
  extmod_whitelist: arg.value(NO_EFFECT),
  extmod_blacklist: arg.value(NO_EFFECT),
  clean_pillar_cache: arg.value(NO_EFFECT),
};

export const syncAll = defineFunction({
  effect: 'reads',
  summary: 'Succeed with nothing synced: qctl reads the roots on every run and keeps no copy.',
  args: syncArgs,
  run: () => Object.fromEntries(KINDS.split(' ').map((kind) => [kind, []])),
});

export const syncOneKind = defineFunction({
  effect: 'reads',
  summary: syncAll.summary,
  args: syncArgs,
  run: () => [],
});

export const refresh = defineFunction({
  effect: 'reads',
  summary: 'Succeed with nothing to do: qctl keeps no cache between runs.',
  args: {},
  rest: NO_EFFECT,
  keywords: NO_EFFECT,
  run: () => true,
});

export const refreshGrains = defineFunction({
  ...refresh,
  summary: "Read the target's grains file and `_grains` again, for the rest of this run.",
  run: (_args, context) =>
    rereadGrains(context)
      .then(() => addPythonGrains(context))
      .then(() => true),
});
