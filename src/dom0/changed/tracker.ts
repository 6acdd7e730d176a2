import { describeError } from '../../base/diagnostics/format.ts';
import type { Json } from '../../base/python/data.ts';
import type { FileServer } from '../../engine/fileserver/file-server.ts';
import type { TopOptions } from '../../engine/top/assign.ts';
import { encodeValue } from '../../protocol/wire-value.ts';
import { volumeFields } from '../../qubesd/volume-sizes.ts';
import { wasPutBackSince } from '../history/queries.ts';
import type { HistoryStore } from '../history/store.ts';
import type { Dom0 } from '../open.ts';
import type { Inventory } from '../plan/inventory.ts';
import type { SelectedQube } from '../plan/plan.ts';
import { bootOf } from '../power/started-qubes.ts';
import { reportedStates } from '../report/reported-states.ts';
import { NO_TOP } from '../report/verdict.ts';
import type { TargetOutcome } from '../run/events.ts';
import { keyedDigest, type Digest } from './digest.ts';
import { factsOfQube, factsOfRun, type NamedDigests } from './facts.ts';
import { describeLookup, digestOfAnswer, keyOf, LookupLog } from './lookups.ts';
import { forgetRecord, loadRecord, saveRecord } from './records.ts';

const NO_RECORD = 'its last run failed or was not recorded, or qctl has changed it since';

/** The recording of one job. */
export interface Recording {
  /** What the job's worker is served. */
  readonly files: FileServer;
  /** Keeps what the job depended on, if it has succeeded. */
  end(outcome: TargetOutcome): Promise<void>;
}

/** Tells which qubes' runs would be the same as their last good ones, and records those. It serves one pass. */
export class ChangeTracker {
  #digester: Digest | undefined;
  #common: NamedDigests | undefined;
  /** Many qubes read the same files. */
  readonly #answers = new Map<string, Promise<string>>();

  constructor(
    private readonly store: HistoryStore,
    private readonly dom0: Dom0,
    private readonly inventory: Inventory,
    private readonly tops: TopOptions | undefined,
  ) {}

  get #digest(): Digest {
    return (this.#digester ??= keyedDigest(this.store));
  }

  /** What differs from the qube's last good run, in words. With nothing, it need not run. */
  differences(selected: SelectedQube): Promise<string[]> {
    return this.#compare(selected).catch((error: unknown) => [
      `it cannot be compared: ${selected.record.secrets.mask(describeError(error)).split('\n')[0]}`,
    ]);
  }

  async #compare(selected: SelectedQube): Promise<string[]> {
    const { name, klass } = selected.qube;
    if (klass === 'DispVM') return ['a disposable keeps nothing from its last run'];
    const good = loadRecord(this.store, name)?.good;
    if (!good) return [NO_RECORD];
    const facts = await this.#facts(selected, (template) => loadRecord(this.store, template)?.stamp);
    const names = [...new Set([...Object.keys(facts), ...Object.keys(good.facts)])];
    const found = names.filter((each) => facts[each] !== good.facts[each]);
    for (const qube of [name, ...(await this.inventory.chain(name, 'template'))])
      if (wasPutBackSince(this.store, qube, good.at)) found.push(`${qube} has been put back by an undo or a rollback`);
    for (const [qube, boot] of Object.entries(good.behind))
      if ((await bootOf(this.inventory.admin, qube)) !== boot)
        found.push(`its root volume, which could not be the newest until ${qube} had halted`);
    for (const lookup of good.lookups) {
      const key = keyOf(lookup);
      if (!this.#answers.has(key))
        this.#answers.set(key, digestOfAnswer(this.dom0.filesForQubes, lookup, this.#digest));
      if ((await this.#answers.get(key)) !== lookup.digest) found.push(describeLookup(lookup));
    }
    return [...new Set(found)];
  }

  /** The record goes first, so that a run that fails or is killed leaves none. */
  begin(selected: SelectedQube): Recording {
    const { store, tops } = this;
    const { qube, record, prediction } = selected;
    const [at, before] = [Date.now(), loadRecord(store, qube.name)];
    forgetRecord(store, qube.name);
    const log = new LookupLog(this.#digest);
    const served = this.dom0.filesForQubes;
    // Where dom0 can tell the qube's part of the tops, an edit to another part is none of its concern.
    const files = { ...log.watch(served), forTops: prediction?.candidates && ((): FileServer => served) };
    const facts = this.#facts(selected, (template) => this.#stampOf(template)).catch(() => undefined);
    const boots = this.#bootsBehind(qube.name).catch(() => undefined);

    async function end({ verdict, reason, value }: TargetOutcome): Promise<void> {
      const [known, behind, lookups] = [await facts, await boots, await log.all()];
      const states = reportedStates(value);
      const isGood = (verdict === 'ok' || reason === NO_TOP) && states?.every(({ result }) => result);
      // Another run may have given it a stamp meanwhile.
      if (!states || !isGood || qube.klass === 'DispVM') return forgetRecord(store, qube.name);
      const hasChanged = states.some(({ changed }) => changed);
      const { fn, args, keywords } = record.call;
      const call: Json = encodeValue([fn, record.secrets.maskValue([[...args], keywords])]);
      const isKept = known && behind && lookups && !record.secrets.holds(lookups.map(({ path }) => path));
      saveRecord(store, qube.name, {
        stamp: before && !hasChanged ? before.stamp : crypto.randomUUID(),
        good: isKept ? { at, call, tops, facts: known, behind, lookups } : undefined,
      });
    }
    return { files, end };
  }

  async #facts(selected: SelectedQube, stampOf: (template: string) => string | undefined): Promise<NamedDigests> {
    const own = await factsOfQube(this.dom0.context, this.inventory, selected, { digest: this.#digest, stampOf });
    return { ...(this.#common ??= factsOfRun(this.dom0.context, this.#digest)), ...own };
  }

  /** A template's changes reach a qube only once the template has halted, and the qube has started after that. */
  async #bootsBehind(name: string): Promise<Record<string, string>> {
    const { admin } = this.inventory;
    const qubes = await this.inventory.chain(name, 'template');
    if (qubes.length > 0 && (await volumeFields(admin, name, 'root')).get('is_outdated') === 'True') qubes.push(name);
    const boots = await Promise.all(qubes.map(async (qube) => [qube, await bootOf(admin, qube)] as const));
    return Object.fromEntries(boots.filter(([, boot]) => boot !== ''));
  }

  /** A template with no record gets one, whose loss then shows that it has been changed. */
  #stampOf(template: string): string {
    const saved = loadRecord(this.store, template);
    const stamp = saved?.stamp ?? crypto.randomUUID();
    if (!saved) saveRecord(this.store, template, { stamp, good: undefined });
    return stamp;
  }
}
