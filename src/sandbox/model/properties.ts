import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { raise, refuse } from './errors.ts';
import { checkName, type Fleet } from './fleet.ts';
import { DOM0_PROPERTIES, GLOBAL_PROPERTIES, QUBE_PROPERTIES, type PropertyRule } from './property-table.ts';
import { KERNELS, type QubeRecord } from './state.ts';

/** A qube, or nothing for the global properties. */
export type PropertyHolder = QubeRecord | undefined;

function findRule(holder: PropertyHolder, name: string): PropertyRule | undefined {
  const table = holder ? QUBE_PROPERTIES : GLOBAL_PROPERTIES;
  const rule = Object.hasOwn(table, name) ? table[name] : undefined;
  if (!rule || !holder) return rule;
  const inClass = holder.klass === 'AdminVM' ? DOM0_PROPERTIES.includes(name) : rule.classes?.includes(holder.klass);
  return inClass === false ? undefined : rule;
}

export function propertyNames(holder: PropertyHolder): string[] {
  return Object.keys(holder ? QUBE_PROPERTIES : GLOBAL_PROPERTIES).filter((name) => findRule(holder, name));
}

export function ruleOf(holder: PropertyHolder, name: string): PropertyRule {
  const rule = findRule(holder, name);
  if (rule) return rule;
  const hint = didYouMean(name, propertyNames(holder));
  return raise('QubesNoSuchPropertyError', `Invalid property '${name}' of ${holder?.name ?? 'the system'}`, hint);
}

const valuesOf = (fleet: Fleet, holder: PropertyHolder): Map<string, string> => (holder ?? fleet.state).properties;

export function defaultOf(fleet: Fleet, holder: PropertyHolder, name: string): string | undefined {
  const fallback = findRule(holder, name)?.fallback;
  if (typeof fallback !== 'function') return fallback;
  return fallback({
    fleet,
    qube: holder ?? fleet.get('dom0'),
    own: (other) => valueOf(fleet, holder, other),
    global: (other) => valueOf(fleet, undefined, other),
    through(via, other) {
      const qube = fleet.find(valueOf(fleet, holder, via));
      return qube && valueOf(fleet, qube, other);
    },
  });
}

/** Empty for None, and for a property that this class lacks. */
export function valueOf(fleet: Fleet, holder: PropertyHolder, name: string): string {
  return valuesOf(fleet, holder).get(name) ?? defaultOf(fleet, holder, name) ?? '';
}

export function isDefault(fleet: Fleet, holder: PropertyHolder, name: string): boolean {
  const isFixed = findRule(holder, name)?.access === 'fixed' && holder?.klass !== 'AdminVM';
  return !isFixed && !valuesOf(fleet, holder).has(name);
}

export const netvmOf = (fleet: Fleet, qube: QubeRecord): PropertyHolder => fleet.find(valueOf(fleet, qube, 'netvm'));

export const clientsOf = (fleet: Fleet, qube: QubeRecord): QubeRecord[] =>
  fleet.all.filter((other) => netvmOf(fleet, other) === qube);

export function checkLabel(fleet: Fleet, label: string): void {
  if (fleet.state.labels.has(label)) return;
  raise('QubesLabelNotFoundError', `Label does not exist: ${label}`, didYouMean(label, fleet.state.labels.keys()));
}

function parseValue(fleet: Fleet, { type }: PropertyRule, name: string, text: string): string {
  const unparsable = (): never => raise('QubesValueError', `Failed to parse property value as ${type}`);
  if (type === 'int') return /^-?\d{1,15}$/.test(text) ? String(Number(text)) : unparsable();
  if (type === 'bool') {
    if (/^(1|yes|true|on)$/i.test(text)) return 'True';
    return /^(0|no|false|off)$/i.test(text) ? 'False' : unparsable();
  }
  if (/[^ -~\t-\r]/.test(text)) raise('QubesValueError', 'Invalid characters in property value');
  if (type === 'label') checkLabel(fleet, text);
  if (type === 'vm' && text !== '') {
    checkName(text);
    if (!fleet.find(text)) raise('QubesPropertyValueError', `Can't set ${name} to non-existing qube ${text}`);
  }
  return text;
}

export function checkTemplate(klass: QubeRecord['klass'], template: QubeRecord): void {
  if (klass !== 'DispVM') {
    if (template.klass !== 'TemplateVM') refuse(`${template.name} is not a template`);
  } else if (template.properties.get('template_for_dispvms') !== 'True') {
    raise('QubesException', 'Refusing to create disposable out of app qube which has template_for_dispvms=False');
  }
}

function checkNetvm(fleet: Fleet, holder: PropertyHolder, netvm: QubeRecord): void {
  if (valueOf(fleet, netvm, 'provides_network') !== 'True') {
    raise('QubesValueError', `The ${netvm.name} qube does not provide network`);
  }
  // A new default changes every qube that follows the default, but for the netvm itself.
  const isChanged = (link: QubeRecord): boolean =>
    holder ? link === holder : link !== netvm && !link.properties.has('netvm');
  for (let link: PropertyHolder = netvm; link; link = netvmOf(fleet, link)) {
    if (isChanged(link)) raise('QubesValueError', 'Loops in network are unsupported');
  }
}

function checkChange(fleet: Fleet, holder: PropertyHolder, name: string, value: string): void {
  const invalid = (why: string): never => raise('QubesPropertyValueError', `Invalid value for ${name}: ${why}`);
  if (/^(default_)?netvm$/.test(name) && value) checkNetvm(fleet, holder, fleet.get(value));
  if (/^(default_)?kernel$/.test(name) && value && !KERNELS.includes(value))
    invalid(`kernel ${value} is not installed`);
  if (name === 'virt_mode' && !['hvm', 'pv', 'pvh'].includes(value)) invalid('it must be hvm, pv or pvh');
  if (name === 'mac' && !/^[\da-f]{2}(:[\da-f]{2}){5}$/i.test(value)) invalid('it is no MAC address');
  if (/^(memory|vcpus|\w+_timeout)$/.test(name) && Number(value) <= 0) refuse(`${name} must be positive`);
  if (!holder) return;
  if (name === 'template') {
    if (holder.power !== 'Halted') raise('QubesVMNotHaltedError', 'Cannot change template while qube is running');
    checkTemplate(holder.klass, fleet.find(value) ?? raise('QubesValueError', 'Cannot unset template'));
  }
  if (name === 'provides_network' && value === 'False' && clientsOf(fleet, holder).length > 0) {
    raise('QubesValueError', `The qube ${holder.name} is still used as a netvm`);
  }
  if (
    name === 'template_for_dispvms' &&
    value === 'False' &&
    fleet.all.some((one) => fleet.templateOf(one) === holder)
  ) {
    raise('QubesVMInUseError', `Disposables are still based on ${holder.name}`);
  }
}

function writableRule(holder: PropertyHolder, name: string): PropertyRule {
  const rule = ruleOf(holder, name);
  if (rule.access === 'fixed') refuse(`${name} cannot be changed`);
  if (rule.access === 'computed') raise('QubesPropertyValueError', `property '${name}' is read-only`);
  return rule;
}

/** Keeps the tags that qubesd derives from properties. */
export function deriveTags(fleet: Fleet, qube: QubeRecord): void {
  if (qube.klass === 'AdminVM') return;
  for (const name of ['guivm', 'audiovm']) {
    const server = valueOf(fleet, qube, name);
    qube.tags = [...qube.tags.filter((tag) => !tag.startsWith(`${name}-`)), ...(server ? [`${name}-${server}`] : [])];
  }
}

function afterChange(fleet: Fleet, holder: PropertyHolder, name: string): void {
  if (/(gui|audio)vm$/.test(name)) for (const qube of holder ? [holder] : fleet.all) deriveTags(fleet, qube);
  if (name !== 'provides_network' || !holder) return;
  if (valueOf(fleet, holder, name) === 'True') holder.features.set('servicevm', '1');
  else holder.features.delete('servicevm');
}

export function setProperty(fleet: Fleet, holder: PropertyHolder, name: string, text: string): void {
  const newvalue = parseValue(fleet, writableRule(holder, name), name, text);
  checkChange(fleet, holder, name, newvalue);
  const oldvalue = valueOf(fleet, holder, name);
  valuesOf(fleet, holder).set(name, newvalue);
  afterChange(fleet, holder, name);
  fleet.emit(holder, `property-set:${name}`, { name, newvalue, oldvalue });
}

export function resetProperty(fleet: Fleet, holder: PropertyHolder, name: string): void {
  writableRule(holder, name);
  if (holder && (name === 'template' || name === 'label')) raise('QubesValueError', `Cannot unset ${name}`);
  checkChange(fleet, holder, name, defaultOf(fleet, holder, name) ?? '');
  valuesOf(fleet, holder).delete(name);
  afterChange(fleet, holder, name);
  fleet.emit(holder, `property-reset:${name}`, { name });
}
