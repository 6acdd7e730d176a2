import type { Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { str } from '../../base/python/repr.ts';
import { prefs } from '../../dom0/modules/qvm/states/prefs.ts';
import * as values from '../../dom0/modules/qvm/values.ts';
import type { Inventory } from '../../dom0/plan/inventory.ts';
import type { Chunk } from '../../engine/compile/compile.ts';
import { argumentNames } from '../../engine/context/bind-args.ts';
import { linesOf } from '../../qubesd/qubes.ts';
import type { Survey } from '../preview/survey.ts';
import { withInnerStates } from './arguments.ts';
import type { ReportFinding, Severity } from './findings.ts';
import { propertiesGiven, valueFaults, type GivenProperty } from './qvm-values.ts';

const qvmStatesOf = ({ chunks }: Survey): Chunk[] =>
  chunks.filter(({ state }) => state === 'qvm').flatMap(withInnerStates);
const flagsOf = ({ low }: Chunk): string[] => [low.get('flags') ?? []].flat().map(str);

function classOf(present: Chunk): string {
  const flags = flagsOf(present);
  if (flags.includes('hvm-template')) return 'TemplateVM';
  return flags.includes('standalone') ? 'StandaloneVM' : str(present.low.get('class') ?? 'AppVM');
}

/** Lints the values of `qvm` states. Labels and the qubes that they name are judged last, as any state may make those. */
export class QvmLint {
  readonly #states: Chunk[] = [];
  readonly #commands: Chunk['low'][] = [];
  readonly #waiting: { chunk: Chunk; report: ReportFinding; beside: () => Promise<Survey> }[] = [];
  /** A file that did not render may make any qube. */
  #isPartial = false;

  constructor(private readonly inventory: Inventory | undefined) {}

  /** `beside` gives the other states of the same run, which are not linted. */
  states(found: Survey, report: ReportFinding, beside: () => Promise<Survey>): void {
    this.#learn(found);
    for (const chunk of qvmStatesOf(found)) {
      for (const fault of valueFaults(chunk)) report('error', fault);
      this.#waiting.push({ chunk, report, beside });
    }
  }

  async finish(): Promise<void> {
    const { admin, qubes } = this.inventory ?? {};
    const labels = admin ? linesOf(await admin.call('admin.label.List')) : values.STOCK_LABELS;
    const models = new Map([...(qubes?.values() ?? [])].map(({ name, klass }) => [klass, name]));
    const known: string[] = [];
    for (const name of this.#waiting.length > 0 ? models.values() : [])
      known.push(...linesOf(await admin!.call('admin.vm.property.List', name)));

    const widened = new Set<unknown>();
    for (const { chunk, report, beside } of this.#waiting) {
      const source = chunk.fun === 'clone' && chunk.low.get('source');
      const given = source ? [{ key: 'source', written: 'source', value: source }] : propertiesGiven(chunk);
      for (const property of given) {
        let found = await this.#judge(chunk, property, labels, known);
        if (found && !widened.has(beside)) {
          widened.add(beside);
          this.#learn(await beside());
          found = await this.#judge(chunk, property, labels, known);
        }
        if (found) report(found[0], { ...found[1], location: chunk.low.originOf(property.written) ?? chunk.location });
      }
    }
  }

  #learn(found: Survey): void {
    for (const chunk of qvmStatesOf(found)) this.#states.push(chunk);
    for (const { state, low } of found.chunks) if (state === 'cmd') this.#commands.push(low);
    this.#isPartial ||= [...found.renderings.values()].some(({ errors }) => errors.length > 0);
  }

  async #judge(
    chunk: Chunk,
    { key, written, value }: GivenProperty,
    labels: readonly string[],
    known: readonly string[],
  ): Promise<[Severity, Diagnostic] | undefined> {
    const named = key === 'source' ? str(value) : values.qubeNamedBy(key, value);
    const made = (): string[] => this.#states.filter(({ fun }) => fun === 'label').map(({ name }) => name);
    const fault =
      key === 'label'
        ? values.labelFault(str(value), [...labels, ...made()])
        : named && (await this.#link(chunk, key, named));
    const isUnsure = this.#isPartial || chunk.low.has('onlyif') || chunk.low.has('unless');
    if (fault) return [isUnsure && key !== 'label' ? 'warning' : 'error', fault];
    const isDeclared =
      chunk.fun !== 'prefs' || argumentNames(prefs.args).includes(written) || !prefs.isOtherArg?.(written);
    if (isDeclared || known.length === 0 || known.includes(key) || Object.hasOwn(prefs.args, key)) return undefined;
    return ['warning', { message: `a qube has no property '${written}'; it is ignored`, hint: didYouMean(key, known) }];
  }

  async #link(chunk: Chunk, key: string, named: string): Promise<Diagnostic | undefined> {
    // `qvm.present` does nothing for a qube that exists, and nor does `qvm.clone`.
    if (chunk.fun !== 'prefs' && this.inventory?.qubes.has(chunk.name)) return undefined;
    if (values.isNamedByCommand(this.#commands, named)) return undefined;
    const facts = await this.#factsOf(named);
    const owner = { name: chunk.name, klass: (await this.#factsOf(chunk.name))?.klass };
    if (facts || !this.inventory) return values.linkFault(owner, key, named, facts ?? {});
    const names = [...this.inventory.qubes.keys(), ...this.#states.map(({ name }) => name)].filter(
      (name) => name !== named,
    );
    const message = `the ${key} of ${chunk.name} is '${named}', which does not exist and which no state creates`;
    return { message, hint: didYouMean(named, names) };
  }

  /** The qube as it is or as the states make it, with whatever any of them turns on. Nothing if there is no such qube. */
  async #factsOf(name: string): Promise<values.NamedQubeFacts | undefined> {
    const own = this.#states.filter((chunk) => chunk.name === name);
    const existing = this.inventory?.qubes.get(name);
    const maker = own.find(({ fun }) => /^(present|clone|template_installed)$/.test(fun));
    if (!existing && !maker) return undefined;
    if (!existing && maker?.fun !== 'present') return maker?.fun === 'clone' ? {} : { klass: 'TemplateVM' };
    const links = existing && (await this.inventory?.links(name));
    const isSet = (property: string): boolean =>
      own.flatMap(propertiesGiven).some(({ key, value }) => key === property && values.TRUE.test(str(value)));
    const isProxy = !existing && own.flatMap(flagsOf).some((flag) => flag === 'proxy' || flag === 'net');
    return {
      klass: existing?.klass ?? classOf(maker!),
      providesNetwork: Boolean(links?.providesNetwork) || isProxy || isSet('provides_network'),
      isDisposableTemplate: Boolean(links?.isDisposableTemplate) || isSet('template_for_dispvms'),
    };
  }
}
