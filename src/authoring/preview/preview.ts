import { diagnosticsOf, QctlError, type Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import { WatchedDict } from '../../base/python/watched-dict.ts';
import type { Dom0 } from '../../dom0/open.ts';
import { renderPillar } from '../../dom0/pillar/pillar.ts';
import { Inventory } from '../../dom0/plan/inventory.ts';
import { selectQubes } from '../../dom0/plan/select.ts';
import { withPythonGrains } from '../../dom0/python-grains.ts';
import { DOM0 } from '../../dom0/run/events.ts';
import type { Context } from '../../engine/context/context.ts';
import type { Emit } from '../../engine/context/events.ts';
import { Memo } from '../../engine/context/memo.ts';
import type { Input } from '../../engine/inputs/input.ts';
import { allInputsFiles } from '../../engine/inputs/read.ts';
import type { Secrets } from '../../language/secrets/secrets.ts';
import { isQubeName } from '../../qubesd/qubes.ts';
import { Assumptions, type Assumption } from './assumptions.ts';
import { nameGrains, qubeGrains } from './grains.ts';
import { guardedFunctions, guardedHost, withPythonOf } from './guards.ts';

export interface PreviewOptions {
  readonly dom0Only?: boolean;
  readonly saltenv?: string;
  readonly pillarenv?: string;
  readonly pillar?: PyDict;
}

/** dom0 or a qube, as far as it can be known without starting or changing anything. */
export interface PreviewTarget {
  readonly name: string;
  readonly isDom0: boolean;
  /** Its host writes and runs nothing. Its pillar is empty if `pillarErrors` has any. */
  readonly context: Context;
  readonly assumptions: Assumptions;
  /** The guesses that its pillar rests on. */
  readonly pillarAssumptions: readonly Assumption[];
  readonly pillarErrors: readonly Diagnostic[];
  /** Set where qubesd cannot give it the pillar's `qubes` keys. */
  readonly unknownToQubesd: boolean;
  /** What has been warned of so far. */
  readonly warnings: Diagnostic[];
}

/** Formulas count on these, which a machine without Qubes does not set. */
const STOCK_NODEGROUPS = { dom0: 'dom0', vm: '* and not dom0' };
const SYSTEM_GRAINS: readonly unknown[] = ['os', 'os_family', 'osrelease'];

/** Where states are looked at without being run: it poses as any target, from dom0 or from a machine without Qubes. */
export class Preview {
  readonly secrets: Secrets;
  /** The name of this machine. Without qubesd it is dom0 unless it has been given an id. */
  readonly localName: string;
  readonly #posed = new Map<string, Promise<PreviewTarget>>();

  private constructor(
    readonly dom0: Dom0,
    readonly options: PreviewOptions,
    /** Missing without qubesd, and with `--dom0-only`. */
    readonly inventory: Inventory | undefined,
    readonly inputs: readonly Input[],
  ) {
    const { settings, id, host } = dom0.context;
    this.secrets = dom0.context.secrets;
    this.localName = id === host.facts.hostname && !settings.values.originOf('id') ? DOM0 : id;
    this.learnSecrets(options.pillar ?? new PyDict());
  }

  static async open(dom0: Dom0, options: PreviewOptions): Promise<Preview> {
    const admin = options.dom0Only ? undefined : dom0.context.dom0?.qubes;
    const inputs = (await allInputsFiles(dom0.context)).flatMap((file) => file.inputs);
    return new Preview(await withPythonGrains(dom0), options, admin && (await Inventory.read(admin)), inputs);
  }

  learnSecrets(pillar: PyDict): void {
    this.secrets.learn(pillar);
    this.secrets.learnInputs(this.inputs, pillar);
  }

  /** The names that `--targets` stands for. Without qubesd, any name is taken to be a qube's. */
  async select(words: readonly string[]): Promise<string[]> {
    if (this.inventory) {
      const qubes = await selectQubes(this.inventory, { targets: words });
      return [...(words.includes(DOM0) ? [DOM0] : []), ...qubes.map(({ name }) => name)];
    }
    const odd = words.find((word) => word !== DOM0 && !isQubeName(word));
    if (odd === undefined) return [...new Set(words)];
    throw new QctlError(`'${odd}' is not the name of a qube`, { hint: 'Globs and tags need qubesd. Give each name.' });
  }

  local(): Promise<PreviewTarget> {
    return this.#pose(this.localName, true);
  }

  target(name: string): Promise<PreviewTarget> {
    return name === DOM0 && this.inventory ? this.local() : this.#pose(name, name === DOM0);
  }

  /** dom0's context, unable to change anything. Without qubesd this machine may not be dom0, so a read is an assumption. */
  #guarded(assumptions: Assumptions, emit: Emit): Context {
    const { context } = this.dom0;
    const { saltenv = context.settings.string('saltenv'), pillarenv } = this.options;
    const isElsewhere = !context.dom0?.qubes && context.settings.dict('nodegroups').size === 0;
    const nodegroups = isElsewhere ? STOCK_NODEGROUPS : undefined;
    const mayRead = (): boolean => {
      if (!context.dom0?.qubes) assumptions.note("dom0's files and accounts", 'salt');
      return true;
    };
    return {
      ...context,
      settings: context.settings.with({ saltenv, pillarenv, nodegroups }),
      saltenv: saltenv ?? context.saltenv,
      host: guardedHost(context.host, mayRead),
      functions: guardedFunctions(context.functions, assumptions),
      memo: new Memo(),
      emit,
    };
  }

  #pose(name: string, isDom0: boolean): Promise<PreviewTarget> {
    const key = `${name} ${isDom0}`;
    if (!this.#posed.has(key)) this.#posed.set(key, this.#poseAnew(name, isDom0));
    return this.#posed.get(key)!;
  }

  async #poseAnew(name: string, isDom0: boolean): Promise<PreviewTarget> {
    const [assumptions, warnings] = [new Assumptions(), [] as Diagnostic[]];
    const dom0 = this.#guarded(assumptions, (event) => event.type === 'warning' && warnings.push(event.diagnostic));
    const qube = this.inventory?.qubes.get(name);
    const isLocal = isDom0 || name === this.localName;
    const { grains, knowsSystem } = isLocal
      ? {
          grains: new PyDict([...dom0.grains, ...nameGrains(name), ...dom0.settings.dict('grains')]),
          knowsSystem: true,
        }
      : await qubeGrains(this.dom0.context, name, qube, assumptions);
    const posed = { ...dom0, id: name, grains, settings: dom0.settings.with({ id: name }) };

    const forPillar = new WatchedDict(dom0.grains, (key) => {
      if (!knowsSystem && SYSTEM_GRAINS.includes(key)) assumptions.note(`the grain '${str(key!)}'`, str(key!));
    });
    const request = { pillarenv: this.options.pillarenv, override: this.options.pillar };
    const host = withPythonOf(this.dom0.context.host, dom0.host);
    const rendered = await assumptions.during(() =>
      isLocal
        ? renderPillar({ ...posed, host }, request)
        : renderPillar({ ...dom0, host, grains: forPillar }, { ...request, qube: name }),
    );
    const pillar = rendered.value ?? new PyDict();

    const inQube = { dom0: undefined, files: this.dom0.filesForQubes, host: guardedHost(dom0.host, () => false) };
    return {
      name,
      isDom0,
      context: { ...posed, pillar, ...(!isDom0 && inQube) },
      assumptions,
      pillarAssumptions: rendered.assumptions,
      pillarErrors: rendered.error ? diagnosticsOf(rendered.error) : [],
      unknownToQubesd: !qube && !pillar.has('qubes'),
      warnings,
    };
  }
}
