import { topField, type FleetField } from './fleet-field.ts';
import type { Form } from './layout.ts';
import { addDefaultFleet, installTemplate } from './model/default-fleet.ts';
import { addTag, setFeature } from './model/features.ts';
import { Fleet } from './model/fleet.ts';
import { createQube } from './model/lifecycle.ts';
import { setProperty } from './model/properties.ts';
import { CLASSES, newState, type PciRecord, type QubeRecord, type State } from './model/state.ts';

export interface FleetPlan {
  readonly state: State;
  readonly running: readonly string[];
  readonly form?: Form;
  /** Whether the qubes have Node, as no stock template does. */
  readonly node: boolean;
  /** Those that only Qubes' repositories have. */
  readonly packages: readonly string[];
}

function readPackage(field: FleetField): string {
  if (!/^[a-z\d][a-z\d+.-]+$/.test(field.text())) field.fail(`'${field.text()}' cannot be the name of a package`);
  return field.text();
}

function readDevice(field: FleetField): PciRecord {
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

function setProperties(fleet: Fleet, qube: QubeRecord | undefined, properties: FleetField | undefined): void {
  for (const field of properties?.entries() ?? [])
    field.apply(() => setProperty(fleet, qube, field.name, field.text()));
}

const qubeKeys = (field: FleetField) =>
  field.keys('class', 'label', 'template', 'properties', 'features', 'tags', 'running');

/** Makes the qube unless the default fleet has it, then sets all that the file says of it. Says whether it is to run. */
function addQube(fleet: Fleet, field: FleetField): boolean {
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
  const keys = topField(file).keys(
    'qubes',
    'properties',
    'default_fleet',
    'release',
    'memory',
    'boot_delay',
    'halt_delay',
    'devices',
    'form',
    'node',
    'packages',
  );
  keys.release?.oneOf(['4.3']);
  const state = newState({
    memory: keys.memory?.amount(),
    bootDelay: keys.boot_delay?.amount() ?? 0,
    haltDelay: keys.halt_delay?.amount(),
    devices: keys.devices?.items().map(readDevice),
  });
  const fleet = new Fleet(state);
  if (keys.default_fleet?.flag() ?? true) addDefaultFleet(fleet);
  const running = (keys.qubes?.entries() ?? []).filter((field) => addQube(fleet, field)).map((field) => field.name);
  setProperties(fleet, undefined, keys.properties);
  return {
    state,
    running,
    node: keys.node?.flag() ?? false,
    packages: keys.packages?.items().map(readPackage) ?? [],
    form: keys.form?.oneOf(['namespaces', 'folders'] as const),
  };
}
