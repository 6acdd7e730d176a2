import path from 'node:path';
import { QctlError, type SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { formatLocation } from '../../base/diagnostics/format.ts';
import { str } from '../../base/python/repr.ts';
import { policyWarnings } from '../../dom0/policy/advice.ts';
import { readDomains, type Domain, type Domains } from '../../dom0/policy/domains.ts';
import { Draft } from '../../dom0/policy/draft.ts';
import { PolicyGuard, type Foresight } from '../../dom0/policy/guard.ts';
import * as load from '../../dom0/policy/load.ts';
import { functionOf } from '../../engine/apply/chunk-index.ts';
import type { Chunk } from '../../engine/compile/compile.ts';
import { bindArguments } from '../../engine/context/bind-args.ts';
import type { Context, Dom0Access } from '../../engine/context/context.ts';
import type { StateContext } from '../../engine/context/define-state.ts';
import { parseSaltUrl } from '../../engine/fileserver/address.ts';
import type { Host } from '../../engine/host/host.ts';
import { formulaContext } from '../../engine/inputs/formula-context.ts';
import { textsIn } from '../../language/secrets/texts.ts';
import { makeFolders } from '../../system/files/paths.ts';
import type { Preview, PreviewTarget } from '../preview/preview.ts';
import type { Survey } from '../preview/survey.ts';
import type { ReportFinding, Severity } from './findings.ts';
import { notChecked } from './rendering.ts';

/** What a draft asks of the machine below it. A preview's host has no members that could be spread. */
const NEEDED = 'facts stat list realpath read which user group run temporaryFolder'.split(' ');
const DENIES_ALL = 'so Qubes would deny every call';

const nameOf = ({ low, name }: Chunk): string => str(low.get('name') ?? name);

/** Whether a line of a template may have become this line of policy. */
function mayGive(written: string, text: string): boolean {
  const pieces = written
    .trim()
    .replace(/\s+/g, ' ')
    .replace(/^- /, '')
    .split(/\{\{.*?\}\}/);
  return (
    (pieces.length === 1 && written.replace(/\s+/g, ' ').includes(text)) ||
    (pieces.length > 1 && pieces.join('').trim() !== '' && pieces.every((piece) => text.includes(piece)))
  );
}

/** The line of the tree that a line of policy comes from, or else the state that writes it. */
async function originOf(
  { files }: Context,
  chunk: Chunk,
  found: Survey,
  { file, text }: load.PolicyFault,
): Promise<SourceLocation | undefined> {
  const address = parseSaltUrl(str([chunk.low.get('source') ?? ''].flat()[0] ?? ''), chunk.saltenv);
  const below = functionOf(chunk) === 'file.recurse' ? path.relative(nameOf(chunk), file) : '';
  const source = address
    ? await files.find(address.saltenv, path.join(address.path, below))
    : found.files.get(chunk.sls ?? '');
  if (!source || text === undefined) return chunk.location;
  const start = address ? 0 : (chunk.location?.line ?? 1) - 1;
  const lines = (await files.read(source)).toString().split('\n');
  const index = lines.findIndex((line, at) => at >= start && !/^\s*#/.test(line) && mayGive(line, text));
  return index < 0 ? chunk.location : { file: source.source, line: index + 1 };
}

/** Lints dom0's qrexec policy: as the states would leave it, and as it is. */
class PolicyLint {
  /** The policy files that the states write, each with the last one to do so. */
  readonly #written = new Map<string, { chunk: Chunk; found: Survey }>();
  readonly #warnings: ((domains: Domains | undefined) => Promise<void>)[] = [];
  readonly #newQubes = new Map<string, Domain>();
  readonly #newTags: string[] = [];

  /** On a machine that is not Qubes, the folders that Qubes has are taken to be there. */
  static async #machine({ host }: Context): Promise<Host> {
    const draft = new Draft(Object.fromEntries(NEEDED.map((key) => [key, Reflect.get(host, key)])) as unknown as Host)
      .host;
    if (await draft.stat(load.POLICY_FOLDER)) return draft;
    for (const folder of [`${load.POLICY_FOLDER}/include`, load.RUNTIME_FOLDER, load.LEGACY_FOLDER])
      await makeFolders(draft, folder);
    return draft;
  }

  async #foresee(
    guard: PolicyGuard,
    { context }: PreviewTarget,
    chunk: Chunk,
    found: Survey,
  ): Promise<Foresight | undefined> {
    const { id, sls, saltenv, location, low } = chunk;
    const definition = context.states.get(functionOf(chunk));
    const ofFormula = await formulaContext(context, saltenv, sls).catch(() => undefined);
    if (!definition || !ofFormula) return undefined;
    const state = { id, sls, location, low, lowstate: found.chunks.map((each) => each.low), changedWatches: [] };
    return guard.foresee({
      context: { ...ofFormula, saltenv, host: guard.host, test: true, state },
      plan: (given: StateContext) =>
        definition.plan({ ...bindArguments(functionOf(chunk), definition.args, low), name: nameOf(chunk) }, given),
    });
  }

  #noteQube(chunk: Chunk): void {
    const { low } = chunk;
    const tags = { 'qvm.tags': ['add', 'present', 'set'], 'qvm.vm': ['tags'] }[functionOf(chunk)] ?? [];
    this.#newTags.push(
      ...textsIn(
        tags.map((key) => low.get(key)),
        { keys: false },
      ),
    );
    if (/^qvm\.(present|vm|clone|template_installed)$/.test(functionOf(chunk)))
      this.#newQubes.set(nameOf(chunk), { klass: 'AppVM', tags: [] });
  }

  /** Rehearses the states of one run in dom0. */
  async states(target: PreviewTarget, found: Survey, report: ReportFinding): Promise<void> {
    const { context } = target;
    const guard = new PolicyGuard(await PolicyLint.#machine(context));
    const tell = async (severity: Severity, fault: load.PolicyFault, chunk: Chunk, more = ''): Promise<void> => {
      const message = `${formatLocation({ file: fault.file, line: fault.line })}: ${fault.message}${more}`;
      const diagnostic = { message, hint: fault.hint, location: await originOf(context, chunk, found, fault) };
      report(severity, severity === 'note' ? notChecked('the qrexec policy here', diagnostic) : diagnostic);
    };
    const own = new Set<string>();
    // Requisites may put a state that includes a file after the one that writes it, so it gets a second turn.
    const turns = found.chunks.map((chunk) => ({ chunk, isLast: false }));
    for (const { chunk, isLast } of turns) {
      this.#noteQube(chunk);
      const { value: foresight, assumptions } = await target.assumptions.during(() =>
        this.#foresee(guard, target, chunk, found),
      );
      if (!foresight) continue;
      const { before, after, faults } = foresight;
      for (const [file, text] of after.texts) {
        if (text === before.texts.get(file) && ![file, path.dirname(file)].includes(nameOf(chunk))) continue;
        if (functionOf(chunk) === 'file.directory') continue;
        own.add(file);
        this.#written.set(file, { chunk, found });
      }
      const lacksFile = ({ message }: load.PolicyFault): boolean => message.startsWith(load.MISSING_INCLUDE);
      if (!isLast && faults.some(lacksFile)) turns.push({ chunk, isLast: true });
      else
        for (const fault of faults) {
          const isUnsure = assumptions.length > 0 || (lacksFile(fault) && !context.dom0?.qubes);
          await (isUnsure ? tell('note', fault, chunk) : tell('error', fault, chunk, `, ${DENIES_ALL}`));
        }
    }
    if (own.size === 0) return;
    const policy = await guard.foreseen();
    this.#warnings.push(async (domains) => {
      for (const warning of policyWarnings(policy, domains).filter(({ file }) => own.has(file)))
        await tell('warning', warning, this.#written.get(warning.file)!.chunk);
    });
  }

  /** Warns of the rules of the states, now that all the qubes that they make are known. Then turns to the machine's. */
  async finish({ dom0, inventory }: Preview, wholeMachine: boolean, report: ReportFinding): Promise<void> {
    if (!wholeMachine && this.#written.size === 0) return;
    const existing = inventory && (await readDomains(inventory.admin));
    const domains =
      existing &&
      new Map([...this.#newQubes, ...existing]).set('dom0', {
        klass: 'AdminVM',
        tags: [...(existing.get('dom0')?.tags ?? []), ...this.#newTags],
      });
    for (const warn of this.#warnings) await warn(domains);
    if (!domains) return;
    try {
      const policy = await load.loadPolicy(dom0.context.host);
      for (const fault of policy.faults) {
        const message = `${fault.message}, so Qubes denies every call`;
        const isManaged = this.#written.has(fault.file);
        const hint = isManaged ? 'A state writes this file: apply it.' : fault.hint;
        report(isManaged ? 'warning' : 'error', load.faultDiagnostic({ ...fault, message, hint }));
      }
      for (const warning of wholeMachine ? policyWarnings(policy, domains) : [])
        if (!this.#written.has(warning.file)) report('warning', load.faultDiagnostic(warning));
    } catch (error) {
      if (!(error instanceof QctlError)) throw error;
      report('note', notChecked('the qrexec policy', error));
    }
  }
}

const lints = new WeakMap<Dom0Access, PolicyLint>();

/** There is one for all that is linted for dom0, and none for a qube. */
export function policyLintOf({ dom0 }: Context): PolicyLint | undefined {
  if (dom0 && !lints.has(dom0)) lints.set(dom0, new PolicyLint());
  return dom0 && lints.get(dom0);
}
