import type { Diagnostic } from '../../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../../base/diagnostics/near-name.ts';
import type { PyDict } from '../../../base/python/dict.ts';
import { str } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import { INHERITED } from './property-edits.ts';

// What qubesd would refuse of a property. A dry run and lint both ask here, since qubesd has no dry run of its own.

export const STOCK_LABELS = ['red', 'orange', 'yellow', 'green', 'gray', 'blue', 'purple', 'black'];

export const TRUE = /^(1|yes|true|on)$/i;

const FORMS: readonly (readonly [key: RegExp, value: RegExp, what: string])[] = [
  [/^(memory|vcpus|qrexec_timeout|shutdown_timeout)$/, /^\s*\+?0*[1-9]\d*\s*$/, 'a whole number above 0'],
  [/^(maxmem|stubdom_mem|backup_timestamp)$/, /^\s*\+?\d+\s*$/, 'a whole number'],
  [
    /^(autostart|auto_cleanup|debug|include_in_backups|installed_by_rpm|provides_network|template_for_dispvms)$/,
    /^([01]|yes|no|true|false|on|off)$/i,
    'True or False',
  ],
  [/^virt_mode$/, /^(pvh|hvm|pv)$/i, 'pvh, hvm or pv'],
  [/^mac$/, /^[\da-f]{2}(:[\da-f]{2}){5}$/i, 'an address such as 00:16:3e:5e:6c:00'],
  [/^ip$/, /^((25[0-5]|2[0-4]\d|1?\d?\d)(\.(?!$)|$)){4}$/, 'an address such as 10.137.0.20'],
];

/** A qube that a property names. What is not known of it is left out. */
export interface NamedQubeFacts {
  readonly klass?: string;
  readonly providesNetwork?: boolean;
  readonly isDisposableTemplate?: boolean;
}

/** The qube that the property names, if it is one that names a qube. */
export function qubeNamedBy(key: string, value: Value): string | undefined {
  const isLink = /^(netvm|template|guivm|audiovm|default_dispvm|management_dispvm)$/.test(key);
  return isLink && value !== null && value !== INHERITED && !/^(none)?$/i.test(str(value)) ? str(value) : undefined;
}

export function valueFault(key: string, value: Value): Diagnostic | undefined {
  const [, form, what] = FORMS.find(([keys]) => keys.test(key)) ?? [];
  if (!form || value === null || value === INHERITED || form.test(str(value))) return undefined;
  return { message: `${key} cannot be '${str(value)}'`, hint: `It takes ${what}.` };
}

export function labelFault(label: string, labels: readonly string[]): Diagnostic | undefined {
  if (labels.includes(label) || label === INHERITED || /^\d+$/.test(label)) return undefined;
  const hint = didYouMean(label, labels) ?? `Use one of ${labels.join(', ')}, or add it with qvm.label.`;
  return { message: `there is no label '${label}'`, hint };
}

/** Why the qube `named` cannot be this property of the qube `owner`. */
export function linkFault(
  owner: { readonly name: string; readonly klass?: string },
  key: string,
  named: string,
  { klass, providesNetwork, isDisposableTemplate }: NamedQubeFacts,
): Diagnostic | undefined {
  const cannot = (why: string, hint: string): Diagnostic => ({
    message: `${named} cannot be the ${key} of ${owner.name}: ${why}`,
    hint,
  });
  if (key === 'netvm' && named === owner.name) return cannot('that is a loop', 'Name another qube, or none.');
  if (key === 'netvm' && providesNetwork === false)
    return cannot('it provides no network', `Set provides_network: True for ${named} first.`);
  if (key === 'template' && owner.klass === 'AppVM' && klass && klass !== 'TemplateVM')
    return cannot('it is no template', "'qvm-ls --class TemplateVM' lists the templates.");
  if (key === 'template' && owner.klass === 'DispVM' && isDisposableTemplate === false)
    return cannot('it is no disposable template', `Set template_for_dispvms: True for ${named} first.`);
  return undefined;
}

/** A command, such as qvm-prefs, may make of a qube what no qvm state shows. */
export function isNamedByCommand(lowstate: readonly PyDict[], qube: string): boolean {
  const commands = lowstate.filter((low) => low.get('state') === 'cmd').map((low) => str(low.get('name') ?? ''));
  return commands.some(
    (command) => /qvm-(create|clone|prefs|template)/.test(command) && command.split(/[^\w.-]+/).includes(qube),
  );
}
