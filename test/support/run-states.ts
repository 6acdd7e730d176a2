import { formatDiagnostic } from '../../src/base/diagnostics/format.ts';
import { toPlain } from '../../src/base/python/data.ts';
import { PyDict } from '../../src/base/python/dict.ts';
import { Settings } from '../../src/base/settings/settings.ts';
import { sourceOf } from '../../src/base/source.ts';
import { localHost } from '../../src/dom0/host/local-host.ts';
import { builtInFunctions, builtInStates } from '../../src/dom0/modules/catalogues.ts';
import { applyChunks } from '../../src/engine/apply/state-runner.ts';
import { compileHigh } from '../../src/engine/compile/compile.ts';
import { loadYaml } from '../../src/language/yaml/load.ts';
import { createContext } from '../../src/minion/create-context.ts';

const NO_FILES = { environments: async () => [], find: async () => undefined };

/** A context as in a qube. `states` adds definitions by their full names; the rest replaces parts of the context. */
export async function contextWith({ states = {}, ...parts } = {}) {
  const empty = { settings: new Settings(new PyDict()), grains: new PyDict(), pillar: new PyDict(), files: NO_FILES };
  const context = await createContext({
    id: 'work',
    states: builtInStates,
    functions: builtInFunctions,
    ...empty,
    stop: new AbortController().signal,
    emit() {},
  });
  const catalogue = { ...builtInStates, get: (name) => states[name] ?? builtInStates.get(name) };
  return { ...context, states: catalogue, ...parts };
}

/** States written as YAML, in the order written. */
export function chunksOf(context, yaml) {
  const high = loadYaml(sourceOf(yaml, 's.sls'));
  for (const [order, body] of high.values().entries()) {
    for (const list of body.values()) list.push(new PyDict([['order', order + 1]]));
    body.set('__sls__', 's');
  }
  return compileHigh(context, high);
}

/** Runs states in this process. `byId` holds their results in the order of the run. */
export async function runStates(yaml, parts = {}) {
  const [events, host] = [[], localHost()];
  const context = await contextWith({ host, emit: (event) => events.push(event), ...parts });
  try {
    const { results, failed } = await applyChunks(context, chunksOf(context, yaml));
    const byId = Object.fromEntries(Object.values(toPlain(results)).map((result) => [result.__id__, result]));
    const warnings = events.flatMap(({ diagnostic }) => (diagnostic ? formatDiagnostic(diagnostic) : []));
    const outcomes = Object.values(byId)
      .map(({ __id__, result }) => `${__id__}=${result}`)
      .join(' ');
    return { byId, outcomes, failed, events, warnings };
  } finally {
    await host.close();
  }
}
