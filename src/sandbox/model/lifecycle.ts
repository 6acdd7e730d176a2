import { randomUUID } from 'node:crypto';
import { QubesdError } from '../../qubesd/client.ts';
import { raise, refuse } from './errors.ts';
import { checkName, type Fleet } from './fleet.ts';
import {
  checkLabel,
  checkTemplate,
  deriveTags,
  propertyNames,
  ruleOf,
  valueOf,
  type PropertyHolder,
} from './properties.ts';
import { newRecord, type QubeClass, type QubeRecord } from './state.ts';

export interface NewQubeRecord {
  readonly name: string;
  readonly klass: QubeClass;
  readonly label: string;
  /** Empty for the default. */
  readonly template?: string;
}

function chooseTemplate(fleet: Fleet, { klass, template }: NewQubeRecord): QubeRecord | undefined {
  if (klass === 'TemplateVM' || klass === 'StandaloneVM') {
    return template ? raise('QubesValueError', `${klass} cannot be based on template`) : undefined;
  }
  const name = template || valueOf(fleet, undefined, klass === 'DispVM' ? 'default_dispvm' : 'default_template');
  const found = fleet.get(name || refuse('no template was named, and there is no default'));
  checkTemplate(klass, found);
  return found;
}

function inherit(disposable: QubeRecord, template: QubeRecord): void {
  const has = propertyNames(disposable);
  for (const [name, value] of template.properties) if (has.includes(name)) disposable.properties.set(name, value);
  for (const [name, value] of template.features) {
    if (!name.startsWith('preload-dispvm')) disposable.features.set(name, value);
  }
  disposable.tags = [...template.tags];
  disposable.firewall = [...template.firewall];
}

export function createQube(fleet: Fleet, wanted: NewQubeRecord): QubeRecord {
  const { name, klass, label } = wanted;
  const template = chooseTemplate(fleet, wanted);
  checkName(name);
  checkLabel(fleet, label);
  if (fleet.find(name)) raise('QubesValueError', `VM ${name} already exists`);
  const taken = new Set([...fleet.state.qubes.values()].map(({ qid }) => qid));
  let qid = 1;
  while (taken.has(qid)) qid++;
  const qube = newRecord(name, klass, qid, randomUUID());
  if (template && klass === 'DispVM') inherit(qube, template);
  if (template) qube.properties.set('template', template.name);
  qube.properties.set('label', label);
  qube.tags = [...new Set([...qube.tags, 'created-by-dom0'])];
  fleet.state.qubes.set(name, qube);
  deriveTags(fleet, qube);
  fleet.emit(undefined, 'domain-add', { vm: name });
  return qube;
}

/** The holder's properties that are set to the qube. */
function referencesTo(fleet: Fleet, qube: QubeRecord, holder: PropertyHolder): string[] {
  return [...(holder ?? fleet.state).properties].flatMap(([name, value]) =>
    value === qube.name && ruleOf(holder, name).type === 'vm' ? [name] : [],
  );
}

function isInUse(fleet: Fleet, qube: QubeRecord): boolean {
  const refersToIt = (holder: PropertyHolder): boolean =>
    referencesTo(fleet, qube, holder).length > 0 || !!holder?.devices.some(({ backend }) => backend === qube.name);
  return [undefined, ...fleet.all].some((holder) => holder !== qube && refersToIt(holder));
}

/** What referred to a deleted qube goes back to its default. */
export function dropReferences(fleet: Fleet, qube: QubeRecord): void {
  for (const holder of [undefined, ...fleet.all]) {
    for (const name of referencesTo(fleet, qube, holder)) (holder ?? fleet.state).properties.delete(name);
  }
}

export const inUse = ({ name }: QubeRecord): QubesdError =>
  new QubesdError(
    'QubesVMInUseError',
    `Domain is in use: '${name}';  see 'journalctl -u qubesd -e' in dom0 for details`,
  );

export function checkRemovable(fleet: Fleet, qube: QubeRecord): void {
  if (qube.klass !== 'AdminVM' && qube.power !== 'Halted') {
    raise('QubesVMNotHaltedError', `Domain is not powered off: '${qube.name}'`);
  }
  if (qube.klass === 'AdminVM' || qube.properties.get('installed_by_rpm') === 'True' || isInUse(fleet, qube)) {
    throw inUse(qube);
  }
}
