import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { PyDict } from '../../base/python/dict.ts';
import { entryOf } from '../../base/python/signature.ts';
import { PyTuple, type Keywords, type Value } from '../../base/python/value.ts';
import { evaluate } from './evaluate.ts';
import { capture } from './execute.ts';
import { Fragment, inner, type Frame } from './frame.ts';
import { CallSite } from './lookup.ts';
import type { MacroLiteral } from './syntax/nodes.ts';
import { complete, type Task } from './task.ts';

export class Macro extends Fragment {
  readonly typeName = 'Macro';
  readonly #names: readonly string[];

  constructor(
    private readonly node: MacroLiteral,
    private readonly frame: Frame,
  ) {
    super();
    this.#names = node.parts.parameters.map(({ name }) => name);
  }

  override call(args: readonly Value[], keywords: Keywords): Value | Promise<Value> {
    return complete(this.frame.render.deeper(this.#run(args, new Map(keywords))));
  }

  override attribute(name: string): Value | undefined {
    const attributes = {
      name: this.node.parts.name,
      arguments: new PyTuple(this.#names),
      caller: this.node.parts.mentions.has('caller'),
      catch_kwargs: this.#takes('kwargs'),
      catch_varargs: this.#takes('varargs'),
    };
    return entryOf<Value>(attributes, name);
  }

  override repr(): string {
    return `<Macro '${this.node.parts.name}'>`;
  }

  #takes(special: 'caller' | 'kwargs' | 'varargs'): boolean {
    return this.node.parts.mentions.has(special) && !this.#names.includes(special);
  }

  *#run(args: readonly Value[], keywords: Map<string, Value>): Task<string> {
    const { name: macro, parameters, body } = this.node.parts;
    const frame = inner(this.frame);
    const { own } = frame.scope;
    const left = new Set<string>();
    for (const [i, name] of [...this.#names, ...(this.#takes('caller') ? ['caller'] : [])].entries()) {
      const positional = i < Math.min(args.length, parameters.length);
      let value = positional ? args[i] : keywords.get(name);
      if (!positional) keywords.delete(name);
      if (value === undefined) {
        left.add(name);
        value = new CallSite(frame, this.node).missing(`the call of ${macro}() gives no '${name}'`);
      }
      own.set(name, value);
    }
    if (this.#takes('kwargs')) own.set('kwargs', new PyDict(keywords));
    else for (const name of keywords.keys()) this.#refuseKeyword(name);
    if (this.#takes('varargs')) own.set('varargs', new PyTuple(args.slice(parameters.length)));
    else if (args.length > parameters.length) {
      throw new QctlError(
        `the macro '${macro}' takes at most ${parameters.length} argument(s), but got ${args.length}`,
      );
    }
    for (const { name, fallback } of parameters)
      if (fallback && left.has(name)) own.set(name, yield* evaluate(fallback, frame));
    return yield* capture(body, frame);
  }

  #refuseKeyword(name: string): never {
    const macro = `the macro '${this.node.parts.name}'`;
    if (this.#names.includes(name)) throw new QctlError(`${macro} got two values for '${name}'`);
    if (name === 'caller') throw new QctlError(`${macro} never uses caller(), so it cannot take a 'call' block`);
    throw new QctlError(`${macro} takes no keyword argument '${name}'`, { hint: didYouMean(name, this.#names) });
  }
}
