import fs from 'node:fs';
import { isMap, isScalar, isSeq, parseDocument, visit, type Node } from 'yaml';
import { QctlError, type SourceLocation } from '../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../base/diagnostics/near-name.ts';
import { sourceOf, type Source } from '../base/source.ts';

export const MAX_FLEET_FILE_BYTES = 4 * 1024 * 1024;

/** A value in the fleet file. Each way to read it fails with its place. */
export class FleetField {
  constructor(
    private readonly source: Source,
    readonly name: string,
    private readonly node: Node | null,
    private readonly key: Node | null = node,
  ) {}

  private get location(): SourceLocation {
    return this.source.locate(this.key?.range?.[0] ?? 0);
  }

  private get isEmpty(): boolean {
    return this.node === null || (isScalar(this.node) && this.node.value === null);
  }

  private get boolean(): boolean | undefined {
    return isScalar(this.node) && typeof this.node.value === 'boolean' ? this.node.value : undefined;
  }

  fail(message: string, hint?: string): never {
    throw new QctlError(message, { location: this.location, hint });
  }

  /** Gives this place to whatever qubesd's rules refuse. */
  apply<T>(change: () => T): T {
    try {
      return change();
    } catch (error) {
      if (error instanceof QctlError) error.location ??= this.location;
      throw error;
    }
  }

  text(): string {
    if (this.isEmpty) return '';
    return isScalar(this.node) ? (this.node.source ?? '') : this.fail(`${this.name} must be a single value`);
  }

  /** As in Qubes' own client. The text `false` would turn a feature on. */
  featureText(): string {
    return this.boolean === undefined ? this.text() : this.boolean ? '1' : '';
  }

  oneOf<T extends string>(choices: readonly T[]): T {
    return choices.find((one) => one === this.text()) ?? this.fail(`${this.name} must be one of ${choices.join(', ')}`);
  }

  flag(): boolean {
    return this.boolean ?? this.fail(`${this.name} must be true or false`);
  }

  amount(): number {
    return /^\d+(\.\d+)?$/.test(this.text())
      ? Number(this.text())
      : this.fail(`${this.name} must be a number, 0 or more`);
  }

  items(): FleetField[] {
    if (this.isEmpty) return [];
    if (!isSeq<Node>(this.node)) this.fail(`${this.name} must be a list`);
    return this.node.items.map((item) => new FleetField(this.source, `an item of ${this.name}`, item));
  }

  entries(): FleetField[] {
    if (this.isEmpty) return [];
    if (!isMap<Node, Node>(this.node)) this.fail(`${this.name} must be a map of names to values`);
    return this.node.items.map(({ key, value }) => {
      return new FleetField(this.source, new FleetField(this.source, 'a key', key).text(), value, key);
    });
  }

  keys<K extends string>(...known: K[]): Partial<Record<K, FleetField>> {
    const fields = this.entries();
    const odd = fields.find((field) => !known.includes(field.name as K));
    odd?.fail(`${this.name} has no key '${odd.name}'`, didYouMean(odd.name, known) ?? `Use ${known.join(', ')}.`);
    return Object.fromEntries(fields.map((field) => [field.name, field])) as Partial<Record<K, FleetField>>;
  }
}

/** The whole file, or an empty fleet where none is named. */
export function topField(file: string | undefined): FleetField {
  if (file === undefined) return new FleetField(sourceOf('', ''), 'the fleet', null);
  let text: string;
  try {
    if (fs.statSync(file).size > MAX_FLEET_FILE_BYTES) throw new Error(`it is over ${MAX_FLEET_FILE_BYTES} bytes`);
    text = new TextDecoder('utf-8', { fatal: true }).decode(fs.readFileSync(file)).replace(/\r\n?/g, '\n');
  } catch (error) {
    throw new QctlError(`cannot read the fleet file ${file}: ${(error as Error).message}`);
  }
  const source = sourceOf(text, file);
  const document = parseDocument(text, { prettyErrors: false });
  const { errors, contents } = document;
  if (errors[0]) throw new QctlError(errors[0].message, { location: source.locate(errors[0].pos[0]) });
  visit(document, {
    Alias(_, alias) {
      new FleetField(source, '', alias).fail('a fleet file cannot have aliases', 'Write the value out here too.');
    },
  });
  return new FleetField(source, 'the fleet', contents);
}
