import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { describeError } from '../../base/diagnostics/format.ts';
import { InternalError, isSystemError } from '../../base/diagnostics/internal-error.ts';
import { toPlain, type Json } from '../../base/python/data.ts';
import { callFunction, lookUp } from '../context/call.ts';
import { isPlanning, PLAN_HINT } from '../context/planning-host.ts';
import type { Host } from '../host/host.ts';
import type { Mapping, ModuleContext, Target } from './definitions.ts';
import type { Exchange } from './exchange.ts';
import { dictFromPlain, fromPlain } from './from-plain.ts';
import { onBehalf } from './guard.ts';

async function callPlainly(exchange: Exchange, fn: unknown, given: unknown = [], named: unknown = {}): Promise<Json> {
  const { context } = exchange;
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
  exchange.made([args, keywords]);
  try {
    return toPlain(exchange.handed(await callFunction(context, { fn, args, keywords })));
  } catch (error) {
    exchange.handed(describeError(error));
    // On its way through the tree's code, a bug in qctl would be taken for one of the tree's.
    throw error instanceof QctlError || isSystemError(error) ? error : InternalError.of(error);
  }
}

/** Grains and pillar are copied only if the code reads them. A top's prediction watches for that, and through the grains for `id`. */
export function targetOf<More extends object>(exchange: Exchange, more: More): Target & More {
  const { context } = exchange;
  let grains: Mapping | undefined, pillar: Mapping | undefined;
  return {
    get id() {
      context.grains.has('id');
      return context.id;
    },
    saltenv: context.saltenv,
    get grains() {
      return (grains ??= toPlain(context.grains) as Mapping);
    },
    get pillar() {
      return (pillar ??= exchange.pillar());
    },
    call: (fn, args, keywords) => onBehalf(() => callPlainly(exchange, fn, args, keywords)),
    ...more,
  };
}

function hostOnBehalf(exchange: Exchange): Host {
  const { host } = exchange.context;
  return new Proxy({} as Host, {
    get(_, key): unknown {
      const member: unknown = Reflect.get(host, key);
      if (typeof member !== 'function') return member;
      return (...args: unknown[]) => {
        // An error may quote the path or the command.
        exchange.made(args[0]);
        return onBehalf(() => Reflect.apply(member, host, args) as Promise<unknown>);
      };
    },
  });
}

export function moduleContextOf<More extends object>(exchange: Exchange, more: More): ModuleContext & More {
  return targetOf(exchange, { host: hostOnBehalf(exchange), test: exchange.context.test, ...more });
}
