import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import { PyFunction, PyObject, PyTuple, type Value } from '../../base/python/value.ts';
import { callFunction } from '../context/call.ts';
import type { Context } from '../context/context.ts';
import { hostForTemplate } from '../context/planning-host.ts';
import { pythonSlot } from '../extend/python/slot.ts';

const isAbsent = ({ memo }: Context, fn: string): boolean => memo.of(pythonSlot).absent.has(fn);

function saltFunction(context: Context, fn: string): PyFunction | undefined {
  if (isAbsent(context, fn)) return undefined;
  // One whose module did not load counts as there, so that calling it says why it cannot run.
  if (!context.functions.get(fn) && !context.functions.whyMissing?.(fn)) return undefined;
  return new PyFunction(fn, (args, keywords) =>
    callFunction({ ...context, host: hostForTemplate(context) }, { fn, args, keywords: new PyDict(keywords) }),
  );
}

/** What `salt.pillar` is in `salt.pillar.get(...)`. */
class SaltModule extends PyObject {
  readonly typeName = 'module';

  constructor(
    private readonly context: Context,
    private readonly name: string,
  ) {
    super();
  }

  override attribute(name: string): Value | undefined {
    return saltFunction(this.context, `${this.name}.${name}`);
  }

  override names(): string[] {
    const prefix = `${this.name}.`;
    return this.context.functions
      .names(this.name)
      .flatMap((fn) => (fn.startsWith(prefix) ? [fn.slice(prefix.length)] : []));
  }
}

/** The variable `salt`: the execution functions, as `salt['a.b']` and as `salt.a.b`. */
export class SaltObject extends PyObject {
  readonly typeName = 'salt';

  constructor(private readonly context: Context) {
    super();
  }

  override item(key: Value): Value | undefined {
    if (typeof key !== 'string') return undefined;
    if (key.includes('.')) return saltFunction(this.context, key);
    const { functions } = this.context;
    const known = functions.names(key).some((fn) => fn.startsWith(`${key}.`)) || functions.whyMissing?.(`${key}.`);
    return known ? new SaltModule(this.context, key) : undefined;
  }

  override attribute(name: string): Value | undefined {
    if (name === 'keys') return new PyFunction(name, () => [...this.iterate()]);
    if (name === 'items')
      return new PyFunction(name, () => this.iterate().map((fn) => new PyTuple([fn, this.item(fn)!])));
    if (name === 'get') return new PyFunction(name, ([key = null, fallback = null]) => this.item(key) ?? fallback);
    return this.item(name);
  }

  /** To list every function would load them all. */
  override contains(item: Value): boolean {
    const fn = str(item);
    return this.context.functions.names(fn.split('.')[0]).includes(fn) && !isAbsent(this.context, fn);
  }

  override iterate(): readonly string[] {
    return this.context.functions.names().filter((fn) => !isAbsent(this.context, fn));
  }

  override names(): string[] {
    return [...new Set(this.iterate().flatMap((fn) => [fn, fn.split('.')[0]!]))];
  }
}
