import { raise, refuse } from './errors.ts';
import type { Fleet } from './fleet.ts';
import { resetProperty, setProperty } from './properties.ts';
import type { QubeRecord } from './state.ts';

const MAX_SERVICE_NAME_BYTES = 48;

export function featureWithTemplate(fleet: Fleet, qube: QubeRecord, name: string): string | undefined {
  const template = fleet.templateOf(qube);
  return qube.features.get(name) ?? (template && featureWithTemplate(fleet, template, name));
}

export function setFeature(fleet: Fleet, qube: QubeRecord, name: string, value: string): void {
  if (!/^[\w.-]+$/.test(name)) raise('QubesValueError', `feature name '${name}' contains illegal characters`);
  if (/\P{ASCII}/u.test(value)) refuse(`the value of ${name} must be ASCII`);
  if (/[^ -~]/.test(value)) raise('QubesValueError', `${name} value contains illegal characters`);
  if (name.startsWith('service.') && name.length > 'service.'.length + MAX_SERVICE_NAME_BYTES) {
    raise('QubesValueError', `Service name must not exceed ${MAX_SERVICE_NAME_BYTES} bytes`);
  }
  if (name === 'service.meminfo-writer' && qube.klass !== 'AdminVM') {
    if (value) resetProperty(fleet, qube, 'maxmem');
    else setProperty(fleet, qube, 'maxmem', '0');
    return;
  }
  qube.features.set(name, value);
  fleet.emit(qube, `domain-feature-set:${name}`, { feature: name, value });
}

export function checkTag(tag: string): void {
  if (!/^[\w-]+$/.test(tag)) refuse(`the tag '${tag}' may hold only letters, digits, _ and -`);
}

export function addTag(fleet: Fleet, qube: QubeRecord, tag: string): void {
  checkTag(tag);
  if (qube.tags.includes(tag)) return;
  qube.tags.push(tag);
  fleet.emit(qube, `domain-tag-add:${tag}`, { tag });
}
