import { isPlanning, PLAN_HINT } from '../context/planning-host.ts';
import { callFunction, lookUp } from '../context/call.ts';
import type { Context } from '../context/context.ts';
import { QctlError } from '../diagnostics/diagnostic.ts';
import { InternalError, isSystemError } from '../diagnostics/internal-error.ts';
import type { Host } from '../host/host.ts';
import { toPlain, type Json } from '../render/python/data.ts';
import type { Mapping, ModuleContext, Target } from './definitions.ts';
import { dictFromPlain, fromPlain } from './from-plain.ts';
import { onBehalf } from './guard.ts';

async function callPlainly(context: Context, fn: unknown, given: unknown = [], named: unknown = {}): Promise<Json> {
  if (typeof fn !== 'string') throw new QctlError('call() takes the name of a function first');
  const args = fromPlain(given, `the arguments of ${fn}`);
  if (!Array.isArray(args)) {
    throw new QctlError(`the arguments of ${fn} must be an array`, {
      hint: "As in call('cmd.run', ['ls'], { cwd: '/' }).",
    });
  }
  const definition = lookUp(context.functions, 'function', fn);
  if (isPlanning(context) && definition.effect === 'changes' && !definition.mayOnlyRead && !definition.honoursTest)
    throw new QctlError(`${fn} changes the machine, so a plan cannot call it`, { hint: PLAN_HINT });
  const keywords = dictFromPlain(named, `the keywords of ${fn}`);
  try {
    return toPlain(await callFunction(context, { fn, args, keywords }));
  } catch (error) {
    // On its way through the tree's code, a bug in qctl would be taken for one of the tree's.
    throw error instanceof QctlError || isSystemError(error) ? error : InternalError.of(error);
  }
}

/** Grains and pillar are copied only if the code reads them, which a top's prediction also watches for. */
export function targetOf<More extends object>(context: Context, more: More): Target & More {
  let grains: Mapping | undefined, pillar: Mapping | undefined;
  return {
    id: context.id,
    saltenv: context.saltenv,
    get grains() {
      return (grains ??= toPlain(context.grains) as Mapping);
    },
    get pillar() {
      return (pillar ??= toPlain(context.pillar) as Mapping);
    },
    call: (fn, args, keywords) => onBehalf(() => callPlainly(context, fn, args, keywords)),
    ...more,
  };
}

function hostOnBehalf(host: Host): Host {
  return new Proxy({} as Host, {
    get(_, key): unknown {
      const member: unknown = Reflect.get(host, key);
      if (typeof member !== 'function') return member;
      return (...args: unknown[]) => onBehalf(() => Reflect.apply(member, host, args) as Promise<unknown>);
    },
  });
}

export function moduleContextOf<More extends object>(context: Context, more: More): ModuleContext & More {
  return targetOf(context, { host: hostOnBehalf(context.host), test: context.test, ...more });
}
