import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { deepCopy } from '../../base/python/data.ts';
import { PyDict } from '../../base/python/dict.ts';
import { repr } from '../../base/python/repr.ts';
import { WatchedDict } from '../../base/python/watched-dict.ts';
import { Settings } from '../../base/settings/settings.ts';
import type { Context } from '../../engine/context/context.ts';
import type { Emit } from '../../engine/context/events.ts';
import { Memo } from '../../engine/context/memo.ts';
import type { Host } from '../../engine/host/host.ts';

/** What a render can learn about a qube. `machine` is all that only the running qube can tell. */
export type Dependency = 'id' | 'pillar' | 'machine';

interface StandIn {
  readonly context: Context;
  readonly read: Set<Dependency>;
}

/** These reach a qube only through the watched parts of the context. */
const WATCHED_FUNCTIONS = /^(top|pillar|grains|config|cp|defaults|slsutil|file|log|match)\./;

/** A context that poses as a qube's without starting it, and notes what a render tried to learn. */
export function standIn(dom0: Context, id: string, pillar: PyDict, emit: Emit, allowed = WATCHED_FUNCTIONS): StandIn {
  const read = new Set<Dependency>();
  const needsMachine = (): never => {
    read.add('machine');
    throw new QctlError('only the running qube can tell');
  };
  const values = deepCopy(dom0.settings.values).set('id', id);
  values.delete('grains');

  const context: Context = {
    ...dom0,
    id,
    dom0: undefined,
    memo: new Memo(),
    emit,
    host: new Proxy({} as Host, { get: needsMachine }),
    settings: new Settings(new WatchedDict(values, (key) => (key ?? 'id') === 'id' && read.add('id'))),
    grains: new WatchedDict(new PyDict([['id', id]]), (key) => read.add(key === 'id' ? 'id' : 'machine')),
    pillar: new WatchedDict(deepCopy(pillar), () => read.add('pillar')),
    functions: {
      names: (family) => dom0.functions.names(family),
      whyMissing: (name) => dom0.functions.whyMissing?.(name),
      get(name) {
        const definition = dom0.functions.get(name);
        if (name.startsWith('match.')) read.add('id');
        return definition && !allowed.test(name) ? { ...definition, run: needsMachine } : definition;
      },
    },
  };
  return { context, read };
}

/** Renders tops for a stand-in. One that changes what the later files see must run where those do. */
export async function renderTops<T>({ context, read }: StandIn, render: () => Promise<T>): Promise<T> {
  const given = (): string => repr([context.grains, context.pillar, context.settings.values]);
  const before = given();
  read.clear();
  const rendered = await render();
  const learnt = [...read];
  if (given() !== before) learnt.push('machine');
  read.clear();
  for (const each of learnt) read.add(each);
  return rendered;
}
