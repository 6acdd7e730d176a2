import { didYouMean, nearName } from '../../../../base/diagnostics/near-name.ts';
import { toValue } from '../../../../base/python/data.ts';
import { PyDict } from '../../../../base/python/dict.ts';
import { str } from '../../../../base/python/repr.ts';
import type { Value } from '../../../../base/python/value.ts';
import { arg, type Arg } from '../../../../engine/context/arg.ts';
import { argumentNames, bindArguments, unknownArguments } from '../../../../engine/context/bind-args.ts';
import { defineState } from '../../../../engine/context/define-state.ts';
import { failed, unchanged, type Plan } from '../../../../engine/context/plan.ts';
import { ownArguments } from '../../../../engine/context/runner-args.ts';
import type { Property } from '../../../../qubesd/properties.ts';
import { isQubeName } from '../../../../qubesd/qubes.ts';
import { pairsArg, warnOfUnknownArguments } from '../args.ts';
import { planEdits } from '../edits.ts';
import { foreseeRefusal } from '../foresee-refusal.ts';
import { foreseenProperty } from '../foreseen-property.ts';
import { pciEdits } from '../pci.ts';
import { propertiesOf, propertyEdit, propertyNamesOf, shownValue } from '../property-edits.ts';
import { foresee, subjectOf } from '../subject.ts';

const property = (doc: string, ...aliases: string[]): Arg<Value | undefined> => arg.value(doc).alias(...aliases);

/** The common properties, in the order in which Qubes' own state sets them. */
const PROPERTIES = {
  autostart: property('Start it with the machine.'),
  debug: property('Run it in debug mode.'),
  default_user: property('The user that its commands run as.', 'default-user'),
  default_dispvm: property('The template of the disposables that it opens, or none.', 'default-dispvm'),
  devices_denied: property('The device interfaces that it may not get.', 'devices-denied'),
  management_dispvm: property('The template of the disposable that configures it, or none.', 'management-dispvm'),
  guivm: property('The qube that shows its windows, or none.'),
  audiovm: property('The qube that plays its sound, or none.'),
  template_for_dispvms: property(
    'Let disposables be based on it.',
    'template-for-dispvms',
    'dispvm-allowed',
    'dispvm_allowed',
  ),
  virt_mode: property('`pvh`, `hvm` or `pv`.', 'virt-mode'),
  label: property('Its colour.'),
  last_backup: property('When it was last backed up: the property `backup_timestamp`.', 'last-backup'),
  include_in_backups: property('Back it up by default.', 'include-in-backups'),
  installed_by_rpm: property('It belongs to a package.', 'installed-by-rpm'),
  ip: property('Its IPv4 address.'),
  kernel: property('The kernel that dom0 gives it; empty for its own.'),
  kernelopts: property("The kernel's command line."),
  mac: property('Its MAC address.'),
  maxmem: property('The most memory that it gets, in MiB; 0 turns balancing off.'),
  memory: property('Its memory at start, in MiB.'),
  netvm: property('The qube that gives it a network, or none.'),
  provides_network: property('Let other qubes use it as their netvm.', 'provides-network'),
  template: property('Its template.'),
  qrexec_timeout: property('How many seconds it may take to start.', 'qrexec-timeout'),
  updateable: property('Whether it has a root of its own to update.'),
  vcpus: property('Its number of CPUs.'),
  ip6: property('Its IPv6 address.'),
  shutdown_timeout: property('How many seconds it may take to halt.', 'shutdown-timeout'),
};

const SETTABLE = {
  ...PROPERTIES,
  pcidevs: arg.strings('PCI devices to assign, such as `00:14.0`. None is ever taken away.'),
  pci_strictreset: arg
    .boolean('False lets those devices be used although they cannot be reset.')
    .alias('pci-strictreset'),
};

const ARGS = {
  ...SETTABLE,
  set: pairsArg('The same properties, nested.'),
  get: arg.strings('Properties to report.'),
  action: arg.choice(['list', 'get', 'set'], 'What to do; it follows from the other arguments.'),
};

export const propertyName = (key: string): string =>
  /^last.backup$/.test(key)
    ? 'backup_timestamp'
    : /^dispvm.allowed$/.test(key)
      ? 'template_for_dispvms'
      : key.replaceAll('-', '_');

/** `mem` belongs to `qvm.present`. A typo for a common property is told of before qubesd is asked, so by lint too. */
const isOtherArg = (key: string): boolean => key !== 'mem' && !nearName(key, argumentNames(SETTABLE));

function report(properties: ReadonlyMap<string, Property>, asked: readonly string[] | undefined): Plan {
  const names = (asked ?? Object.keys(PROPERTIES)).map(propertyName);
  const unknown = asked && names.find((name) => !properties.has(name));
  if (unknown) return failed(`there is no property '${unknown}'. ${didYouMean(unknown, properties.keys()) ?? ''}`);
  const rows = [...properties].filter(([name]) => names.includes(name));
  return unchanged(rows.map(([name, value]) => `${name.padEnd(19)}: ${str(shownValue(value))}`).join('\n'));
}

export const prefs = defineState({
  summary: "Set a qube's properties.",
  details:
    "`'*default*'` makes a property follow the template or the global setting again. With nothing to set, it reports.",
  dom0Only: true,
  otherArgs: 'Any other property that qubesd lists for the qube, such as `keyboard_layout`.',
  isOtherArg,
  args: ARGS,
  async plan({ name, set, get, action, ...direct }, context) {
    const nested = new PyDict(set);
    const { pcidevs, pci_strictreset, ...wanted } = overlay(direct, bindArguments('qvm.prefs', SETTABLE, nested));
    const qube = await subjectOf(context, name);
    const properties = await propertiesOf(qube);
    const names = await propertyNamesOf(qube);
    const isProperty = (key: string): boolean => names.includes(propertyName(key));
    const own = ownArguments(context.state.low);
    warnOfUnknownArguments('qvm.prefs', ARGS, own, context, (key) => isProperty(key) || !isOtherArg(key));
    warnOfUnknownArguments('qvm.prefs', SETTABLE, nested, context, isProperty);
    const all = new PyDict([...own, ...nested]);
    const others = unknownArguments(ARGS, all).filter(isProperty);
    const given = [...Object.entries(wanted), ...others.map((key) => [propertyName(key), all.get(key)])].filter(
      (entry): entry is [string, Value] => entry[1] !== undefined,
    );
    if (get || action === 'get' || (given.length === 0 && !pcidevs && pci_strictreset === undefined)) {
      return report(properties, get);
    }
    if (pci_strictreset === false && !pcidevs) return failed("pci_strictreset works only together with 'pcidevs'");
    for (const [key, value] of given) {
      const namesQube =
        properties.get(key)?.type === 'vm' && typeof value === 'string' && isQubeName(value) && value !== 'None';
      if (namesQube) await subjectOf(context, value);
    }
    const changed = given.flatMap(([key, value]) => propertyEdit(qube, properties, propertyName(key), value));
    for (const edit of changed) await foreseeRefusal(context, qube, edit.key, toValue(edit.new));
    const edits = [...changed, ...(await pciEdits(qube, pcidevs ?? [], pci_strictreset))];
    const next = changed.map(
      ({ key, new: to }) => [key, foreseenProperty(toValue(to), properties.get(key)?.type)] as const,
    );
    if (next.length > 0) foresee(context, name, { ...qube, edited: new Map([...(qube.edited ?? []), ...next]) });
    // Qubes' own state files its changes under this name, and trees may look for it.
    return planEdits('qvm.create', `The properties of ${name}`, edits);
  },
});

function overlay<T extends object>(base: T, over: T): T {
  return { ...base, ...Object.fromEntries(Object.entries(over).filter(([, value]) => value !== undefined)) };
}
