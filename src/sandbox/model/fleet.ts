import { didYouMean } from '../../base/diagnostics/near-name.ts';
import type { QubesEvent } from '../../qubesd/events.ts';
import { MAX_NAME_LENGTH } from '../../qubesd/qubes.ts';
import { raise } from './errors.ts';
import type { QubeRecord, State } from './state.ts';

export function checkName(name: string): void {
  const invalid = (why: string): never => raise('QubesValueError', `VM name ${why}`);
  if (name.length > MAX_NAME_LENGTH) invalid(`must be shorter than ${MAX_NAME_LENGTH + 1} characters`);
  if (/^[-_.\d]/.test(name)) invalid('cannot start with hyphen, underscore, dot or numbers');
  if (!/^[\w.-]+$/.test(name)) invalid('contains illegal characters');
  if (name === 'none' || name === 'default') invalid("cannot be 'none' nor 'default'");
  if (name === 'Domain-0') invalid("cannot be 'Domain-0'");
  if (name.endsWith('-dm')) invalid('cannot end with -dm');
}

/** The qubes, and those who listen for what happens to them. */
export class Fleet {
  readonly listeners = new Set<(event: QubesEvent) => void>();

  constructor(readonly state: State) {}

  /** dom0 first, then by name. */
  get all(): QubeRecord[] {
    const rank = (qube: QubeRecord): string => (qube.qid === 0 ? '' : qube.name);
    return [...this.state.qubes.values()].sort((a, b) => (rank(a) < rank(b) ? -1 : 1));
  }

  find(name: string | undefined): QubeRecord | undefined {
    return name ? this.state.qubes.get(name) : undefined;
  }

  get(name: string): QubeRecord {
    return (
      this.find(name) ??
      raise('QubesVMNotFoundError', `No such domain: '${name}'`, didYouMean(name, this.state.qubes.keys()))
    );
  }

  templateOf(qube: QubeRecord): QubeRecord | undefined {
    return this.find(qube.properties.get('template'));
  }

  /** The qube whose root volume this one starts from: itself, its template, or its template's template. */
  rootOwnerOf(qube: QubeRecord): QubeRecord {
    const template = this.templateOf(qube);
    return template ? this.rootOwnerOf(template) : qube;
  }

  emit(subject: QubeRecord | undefined, name: string, details: QubesEvent['details'] = {}): void {
    for (const listener of this.listeners) listener({ subject: subject?.name ?? '', name, details });
  }
}
