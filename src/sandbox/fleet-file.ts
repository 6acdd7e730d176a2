import fs from 'node:fs';
import { isMap, isScalar, isSeq, parseDocument, type Node } from 'yaml';
import { QctlError, type SourceLocation } from '../diagnostics/diagnostic.ts';
import { didYouMean } from '../diagnostics/near-name.ts';
import { sourceOf, type Source } from '../render/source.ts';
import type { Form } from './layout.ts';
import { addDefaultFleet, installTemplate } from './model/default-fleet.ts';
import { addTag, setFeature } from './model/features.ts';
import { Fleet } from './model/fleet.ts';
import { createQube } from './model/lifecycle.ts';
import { setProperty } from './model/properties.ts';
import { CLASSES, newState, type PciDevice, type QubeRecord, type State } from './model/state.ts';

export const MAX_FLEET_FILE_BYTES = 4 * 1024 * 1024;

export interface FleetPlan {
  readonly state: State;
  readonly running: readonly string[];
  readonly form?: Form;
}

/** A value in the fleet file. Each way to read it fails with its place. */
class Field {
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

  items(): Field[] {
    if (this.isEmpty) return [];
    if (!isSeq<Node>(this.node)) this.fail(`${this.name} must be a list`);
    return this.node.items.map((item) => new Field(this.source, `an item of ${this.name}`, item));
  }

  entries(): Field[] {
    if (this.isEmpty) return [];
    if (!isMap<Node, Node>(this.node)) this.fail(`${this.name} must be a map of names to values`);
    return this.node.items.map(({ key, value }) => {
      return new Field(this.source, new Field(this.source, 'a key', key).text(), value, key);
    });
  }

  keys<K extends string>(...known: K[]): Partial<Record<K, Field>> {
    const fields = this.entries();
    const odd = fields.find((field) => !known.includes(field.name as K));
    odd?.fail(`${this.name} has no key '${odd.name}'`, didYouMean(odd.name, known) ?? `Use ${known.join(', ')}.`);
    return Object.fromEntries(fields.map((field) => [field.name, field])) as Partial<Record<K, Field>>;
  }
}

function parse(file: string): Field {
  let text: string;
  try {
    if (fs.statSync(file).size > MAX_FLEET_FILE_BYTES) throw new Error(`it is over ${MAX_FLEET_FILE_BYTES} bytes`);
    text = new TextDecoder('utf-8', { fatal: true }).decode(fs.readFileSync(file)).replace(/\r\n?/g, '\n');
  } catch (error) {
    throw new QctlError(`cannot read the fleet file ${file}: ${(error as Error).message}`);
  }
  const source = sourceOf(text, file);
  const { errors, contents } = parseDocument(text, { prettyErrors: false });
  if (errors[0]) throw new QctlError(errors[0].message, { location: source.locate(errors[0].pos[0]) });
  return new Field(source, 'the fleet', contents);
}

function readDevice(field: Field): PciDevice {
  const { port, id, vendor, product } = field.keys('port', 'id', 'vendor', 'product');
  if (!port || !/^[\da-f]{2}_[\da-f]{2}\.\d$/.test(port.text())) (port ?? field).fail('port must be like 00_14.0');
  if (!id || !/^0x\w{4}:0x\w{4}::p\w{6}$/.test(id.text())) (id ?? field).fail('id must be like 0x8086:0xa36d::p0c0330');
  return {
    port: port!.text(),
    id: id!.text(),
    vendor: vendor?.text() ?? 'unknown',
    product: product?.text() ?? 'unknown',
  };
}

function setProperties(fleet: Fleet, qube: QubeRecord | undefined, properties: Field | undefined): void {
  for (const field of properties?.entries() ?? [])
    field.apply(() => setProperty(fleet, qube, field.name, field.text()));
}

const qubeKeys = (field: Field) =>
  field.keys('class', 'label', 'template', 'properties', 'features', 'tags', 'running');

/** Makes the qube unless the default fleet has it, then sets all that the file says of it. Says whether it is to run. */
function addQube(fleet: Fleet, field: Field): boolean {
  const keys = qubeKeys(field);
  const klass = keys.class?.oneOf(CLASSES);
  const hasOwnRoot = klass === 'TemplateVM' || klass === 'StandaloneVM';
  const qube = field.apply(() => {
    const found = fleet.find(field.name);
    if (found) return found;
    if (hasOwnRoot) return installTemplate(fleet, field.name, klass);
    return createQube(fleet, {
      name: field.name,
      klass: klass ?? 'AppVM',
      label: 'red',
      template: keys.template?.text(),
    });
  });
  if (klass && klass !== qube.klass) keys.class?.fail(`${qube.name} is in the default fleet, as a ${qube.klass}`);
  for (const key of [keys.label, keys.template]) key?.apply(() => setProperty(fleet, qube, key.name, key.text()));
  setProperties(fleet, qube, keys.properties);
  for (const one of keys.features?.entries() ?? [])
    one.apply(() => setFeature(fleet, qube, one.name, one.featureText()));
  for (const tag of keys.tags?.items() ?? []) tag.apply(() => addTag(fleet, qube, tag.text()));
  return (keys.running?.flag() ?? false) && qube.klass !== 'AdminVM';
}

/** The fleet that a new sandbox starts with: the default one, and what the file adds to it. */
export function readFleetFile(file: string | undefined): FleetPlan {
  const document = file === undefined ? new Field(sourceOf('', ''), 'the fleet', null) : parse(file);
  const keys = document.keys(
    'qubes',
    'properties',
    'default_fleet',
    'release',
    'memory',
    'boot_delay',
    'devices',
    'form',
  );
  const state = newState({
    release: keys.release?.oneOf(['4.3', '4.2'] as const) ?? '4.3',
    memory: keys.memory?.amount(),
    bootDelay: keys.boot_delay?.amount() ?? 0,
    devices: keys.devices?.items().map(readDevice),
  });
  const fleet = new Fleet(state);
  if (keys.default_fleet?.flag() ?? true) addDefaultFleet(fleet);
  const running = (keys.qubes?.entries() ?? []).filter((field) => addQube(fleet, field)).map((field) => field.name);
  setProperties(fleet, undefined, keys.properties);
  return { state, running, form: keys.form?.oneOf(['namespaces', 'folders'] as const) };
}
