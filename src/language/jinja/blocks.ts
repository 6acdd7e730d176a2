import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { PyObject, type Value } from '../../base/python/value.ts';
import { captured, execute } from './execute.ts';
import { Fragment, type Frame, type Parsed, type TemplateRun } from './frame.ts';
import { Scope } from './scope.ts';
import type { Block } from './syntax/nodes.ts';
import { complete, type Task } from './task.ts';
import { Undefined } from './undefined.ts';

export function addBlocks(run: TemplateRun, parsed: Parsed): void {
  parsed.tree.blocks.forEach((block, name) =>
    run.blocks.set(name, [...(run.blocks.get(name) ?? []), { block, parsed }]),
  );
}

/** One definition of a block. `level` counts from the child's towards the layout's. */
class BlockReference extends Fragment {
  readonly typeName = 'BlockReference';

  constructor(
    private readonly name: string,
    private readonly level: number,
    private readonly frame: Frame,
  ) {
    super();
  }

  *write({ out }: Frame): Task<void> {
    const { block, parsed } = this.frame.run.blocks.get(this.name)![this.level]!;
    const scope = new Scope(this.frame.scope, new Map([['super', this.#next()]]));
    yield* this.frame.render.deeper(execute(block.parts.body, { ...this.frame, parsed, scope, out }));
  }

  #next(): Value {
    const { name, level, frame } = this;
    if (frame.run.blocks.get(name)?.[level + 1]) return new BlockReference(name, level + 1, frame);
    return new Undefined(() => ({ message: `there is no parent block called '${name}'` }), false);
  }

  override attribute(name: string): Value | undefined {
    return name === 'super' ? this.#next() : undefined;
  }

  override call(): Value | Promise<Value> {
    return complete(captured(this.frame, (frame) => this.write(frame)));
  }
}

/** The `self` of a template. */
export class TemplateBlocks extends PyObject {
  readonly typeName = 'TemplateReference';

  constructor(private readonly frame: Frame) {
    super();
  }

  override item(name: Value): Value | undefined {
    const { run } = this.frame;
    if (typeof name !== 'string' || !run.blocks.has(name)) return undefined;
    return new BlockReference(name, 0, { ...this.frame, scope: run.top });
  }

  override names(): Iterable<string> {
    return this.frame.run.blocks.keys();
  }
}

export function* executeBlock({ parts: { name, scoped, required } }: Block, frame: Frame): Task<void> {
  if (required && frame.run.blocks.get(name)?.length === 1) {
    throw new QctlError(`the block '${name}' is required`, {
      hint: 'Define it in the template that extends this one.',
    });
  }
  yield* new BlockReference(name, 0, scoped ? frame : { ...frame, scope: frame.run.top }).write(frame);
}
