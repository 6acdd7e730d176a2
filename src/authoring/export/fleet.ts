import { INHERITED } from '../../dom0/modules/qvm/property-edits.ts';
import { DOM0 } from '../../dom0/run/events.ts';
import { referencesOf, type ExportedMachine, type ExportedQube } from './machine.ts';
import { cannotBeNamed, deviceOf, otherStates, plainActions, prefsOf, propertyValue } from './qube.ts';
import { hasOwnSystem, INSTALLED_GLOBALS, INSTALLED_QUBES, isOwnGlobal } from './set-by-qubes.ts';
import { addTemplates } from './templates.ts';
import type { ExportedTree } from './tree.ts';
import { filled, items, state, type Entry } from './yaml.ts';

const GLOBAL_COMMENT = `What must wait until all qubes exist: the global properties, and settings by which qubes name each other in a circle.
qubesd refuses a loop of netvms even for a moment, so keep the order.`;

/** The states of `global.sls` run by stage, and within one from the outside of the network inwards. */
const STAGES = { beforeGlobals: 0, globals: 1, afterGlobals: 2, last: 3 };

interface LateState {
  readonly stage: number;
  readonly depth: number;
  readonly entry: Entry;
}

/** Each qube after its template, and after the others that it names unless they need it in turn. */
function inDependencyOrder({ qubes }: ExportedMachine): ExportedQube[] {
  const placed = new Set<ExportedQube>();
  const open = new Set<ExportedQube>();
  const templateOf = (qube: ExportedQube): ExportedQube | undefined =>
    qubes.get(qube.settings.properties.get('template') ?? '');
  const mustWait = (qube?: ExportedQube): boolean => !!qube && (open.has(qube) || mustWait(templateOf(qube)));
  function place(qube?: ExportedQube): void {
    if (!qube || placed.has(qube) || mustWait(qube)) return;
    place(templateOf(qube));
    if (placed.has(qube)) return;
    open.add(qube);
    for (const name of referencesOf(qube)) place(qubes.get(name));
    open.delete(qube);
    placed.add(qube);
  }
  const rank = ({ name, klass }: ExportedQube): number => (klass === 'TemplateVM' ? 0 : name === DOM0 ? 2 : 1);
  [...qubes.values()].sort((a, b) => rank(a) - rank(b)).forEach(place);
  return [...placed];
}

/** Writes dom0's states, a file for each qube. A setting that cannot be made at its qube's turn goes to `global.sls`. */
class FleetWriter {
  /** The SLS of each qube so far. */
  readonly #written = new Map<string, string>();
  readonly #late: LateState[] = [];
  /** The qubes whose way to the network is final once their own file has run. */
  readonly #wired = new Set<string>();

  constructor(
    private readonly tree: ExportedTree,
    private readonly machine: ExportedMachine,
  ) {}

  addQube(qube: ExportedQube): void {
    const { tree, machine } = this;
    const { name, klass, settings } = qube;
    const [template = '', label = ''] = ['template', 'label'].map((key) => settings.properties.get(key));
    const parent = klass === 'DispVM' ? machine.qubes.get(template) : undefined;
    if (!qube.properties.get('netvm')?.inherited || klass === 'TemplateVM') this.#wired.add(name);
    const prefs = prefsOf(tree, qube, parent).filter((pref) => !this.#postponePref(qube, pref));
    const attach = settings.devices.filter(({ backend }) => this.#exists(backend, qube)).map(deviceOf);
    const lateDevices = settings.devices.filter(({ backend }) => !this.#exists(backend, qube)).map(deviceOf);
    if (lateDevices.length > 0) {
      const entry = state(`${name}-devices`, 'qvm.devices', Object.entries({ name, attach: items(lateDevices) }));
      this.#late.push({ stage: STAGES.last, depth: 0, entry });
    }

    const present = { template, label, ...(klass === 'DispVM' && { class: klass }) };
    const actions = filled([
      ['present', template ? items(Object.entries(present)) : []],
      ['prefs', items(prefs)],
      ['devices', items(filled([['attach', items(attach)]]))],
      ...plainActions(tree, qube, parent),
    ]);
    const others = otherStates(tree, qube);
    if (actions.length + others.length === 0) return void this.#written.set(name, 'templates');

    const needs = [...new Set(referencesOf(qube).flatMap((other) => this.#written.get(other) ?? []))];
    const include = [
      ...(machine.labels.has(label) ? ['labels'] : []),
      ...(hasOwnSystem(klass) ? ['templates'] : []),
      ...needs,
    ];
    // A qube that is made without its netvm would be on the default network.
    const require = items(needs.filter((sls) => sls !== 'templates').map((sls) => ['sls', sls]));
    const main = state(`${name}-vm`, 'qvm.vm', filled([['name', name], ...actions, ['require', require]]));
    const sls = `qubes.${tree.stemOf(name)}`;
    tree.addSls(DOM0, sls, [['include', [...new Set(include)]], ...(actions.length > 0 ? [main] : []), ...others]);
    this.#written.set(name, sls);
  }

  addGlobals(): void {
    const { tree, machine } = this;
    const set = [...machine.globals].flatMap(([key, property]): Entry[] => {
      if (property.inherited) return INSTALLED_GLOBALS.includes(key) ? [[key, INHERITED]] : [];
      if (isOwnGlobal(key, property.value) || cannotBeNamed(tree, 'the system', key, property)) return [];
      return [[key, propertyValue(tree, 'global', key, property)]];
    });
    const entry = state('global-properties', 'qvm.global_prefs', [['set', items(set)]]);
    const late = [...this.#late, ...(set.length > 0 ? [{ stage: STAGES.globals, depth: 0, entry }] : [])];
    const entries = late.sort((a, b) => a.stage - b.stage || a.depth - b.depth).map(({ entry }) => entry);
    if (entries.length > 0) tree.addSls(DOM0, 'global', entries, GLOBAL_COMMENT);
  }

  #exists(other: string, qube: ExportedQube): boolean {
    return other === qube.name || other === DOM0 || this.#written.has(other) || !this.machine.qubes.has(other);
  }

  /** A qube and its netvms, nearest first. */
  #networkOf(start: ExportedQube): ExportedQube[] {
    const chain = new Set([start]);
    for (const { properties } of chain)
      chain.add(this.machine.qubes.get(properties.get('netvm')?.value ?? '') ?? start);
    return [...chain];
  }

  #stageOf(qube: ExportedQube, [key, value]: Entry): number | undefined {
    const { name, properties } = qube;
    const installed = INSTALLED_QUBES.get(name)?.properties ?? [];
    // On a new machine, others rely on these until the rest is done.
    if (/^(provides_network|template_for_dispvms)$/.test(key) && installed.includes(key) && value !== true)
      return STAGES.last;
    const { type, inherited, value: other } = properties.get(key)!;
    if (type !== 'vm' || (!inherited && !other)) return undefined;
    const isMissing = !inherited && !this.#exists(other, qube);
    const isProvider = properties.get('provides_network')?.value === 'True' || installed.includes('provides_network');
    if (key !== 'netvm' || !isProvider) return isMissing ? STAGES.last : undefined;
    const network = this.#networkOf(qube);
    if (network.every((each) => this.#wired.has(each.name))) return undefined;
    // Even the default netvm itself has the new machine's default as its netvm until then.
    const followsDefault = network.some(({ properties }) => properties.get('netvm')?.inherited);
    return followsDefault ? STAGES.afterGlobals : STAGES.beforeGlobals;
  }

  #postponePref(qube: ExportedQube, pref: Entry): boolean {
    const stage = this.#stageOf(qube, pref);
    if (stage === undefined) return false;
    const { name } = qube;
    if (pref[0] === 'netvm') this.#wired.delete(name);
    const entry = state(`${name}-${pref[0]}`, 'qvm.prefs', [['name', name], pref]);
    // What takes a role away comes after what names other qubes.
    const depth =
      stage === STAGES.last ? Number(qube.properties.get(pref[0])?.type === 'bool') : this.#networkOf(qube).length;
    this.#late.push({ stage, depth, entry });
    return true;
  }
}

export function addFleet(tree: ExportedTree, machine: ExportedMachine): void {
  const labels = [...machine.labels].map(([name, color]) =>
    state(`${name}-color`, 'qvm.label', Object.entries({ name, color })),
  );
  if (labels.length > 0) tree.addSls(DOM0, 'labels', labels);
  addTemplates(tree, machine, labels.length > 0 ? ['labels'] : []);
  const writer = new FleetWriter(tree, machine);
  for (const qube of inDependencyOrder(machine)) writer.addQube(qube);
  writer.addGlobals();
}
