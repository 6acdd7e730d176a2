import type { Secrets } from '../../language/secrets/secrets.ts';
import { AdminClient } from '../../qubesd/client.ts';
import { getProperty } from '../../qubesd/properties.ts';
import { pairsOf } from '../../qubesd/qubes.ts';
import type { Recorder } from './recorder.ts';
import { driftNotes, hasDrifted, leftIn, noteLeft, SECRET } from './drift.ts';
import { NewQubes } from './new-qubes.ts';
import { readSetting, settingName, type QubeSetting } from './settings.ts';

type Left = Map<string, string | undefined>;

const WRITES_SETTING = /^admin\.vm\.(property|feature|tag|firewall)\.(Set|Reset|Remove)$/;
const LEAVES_TRACE_OF_USE = /^admin\.vm\.(Start|Shutdown|Kill|volume\.CloneTo)$/;
const IRREVERSIBLE: readonly (readonly [RegExp, string])[] = [
  [/^admin\.vm\.Remove$/, 'its removal'],
  [/^admin\.vm\.device\.\w+\.(Assign|Unassign|Attach|Detach|Set)\b/, 'the changes to its devices'],
  [/^admin\.vm\.volume\.(Resize|CloneTo|Revert|Set\.)/, 'the changes to its volumes'],
  [/^admin\.vm\.notes\.Set$/, 'the change to its notes'],
];

/** Tells the history of a setting that a state manages, whether or not the state will change it. */
export function noteManaged(admin: AdminClient, setting: QubeSetting, value: string | undefined): void {
  if (admin instanceof RecordingAdmin) admin.sees(setting, value);
}

/** The client of dom0's states in a real run. It tells the history what each call replaces, so that undo can put it back. */
export class RecordingAdmin extends AdminClient {
  readonly #created = new Set<string>();
  /** By qube, the settings that states manage, as they were last seen. */
  readonly #left = new Map<string, Left>();
  /** The same, as earlier runs left them. */
  readonly #before = new Map<string, Left>();
  readonly #written = new Set<string>();
  readonly #overwritten = new Set<string>();
  #cloneSource = '';

  constructor(
    private readonly plain: AdminClient,
    private readonly history: Recorder,
    private readonly secrets: Secrets,
  ) {
    super(plain.socketPath);
  }

  override async call(method: string, dest = 'dom0', arg = '', payload = ''): Promise<string> {
    const send = (): Promise<string> => this.plain.call(method, dest, arg, payload);
    const kind = WRITES_SETTING.exec(method)?.[1] as QubeSetting['kind'] | undefined;
    // qubesd never stores this service, and sets `maxmem` instead.
    if (kind === 'feature' && arg === 'service.meminfo-writer')
      return this.#write({ qube: dest, kind: 'property', name: 'maxmem' }, send);
    if (kind) return this.#write({ qube: dest, kind, name: arg }, send);
    const reply = await (LEAVES_TRACE_OF_USE.test(method) ? this.history.asOwn(dest, send) : send());
    if (/^admin\.vm\.Create(InPool)?\./.test(method)) await this.#noteCreated(pairsOf(payload.split(' ')).get('name')!);
    if (method === 'admin.vm.volume.CloneFrom') this.#cloneSource = dest;
    if (method === 'admin.vm.volume.CloneTo' && arg === 'private') {
      const source = this.#cloneSource;
      this.history.add({ type: 'cloned', qube: dest, source, sourceUuid: await this.#uuidOf(source) });
    }
    const what = IRREVERSIBLE.find(([pattern]) => pattern.test(method))?.[1];
    if (what && !this.#created.has(dest)) this.history.add({ type: 'irreversible', qube: dest, what });
    return reply;
  }

  /** A state has looked at a setting that it manages. */
  sees(setting: QubeSetting, value: string | undefined): void {
    const { qube, name } = setting;
    if (this.secrets.holds(name)) return;
    const left = this.#left.get(qube) ?? new Map<string, string | undefined>();
    // The pillar may no longer have the secret that an earlier run put there.
    if (value && !left.has(settingName(setting)) && this.#leftBefore(qube).get(settingName(setting)) === SECRET)
      this.secrets.add(value);
    this.#left.set(qube, left.set(settingName(setting), this.#isSecret(setting, value) ? SECRET : value));
  }

  /** Keeps how the settings were left, and gives the notes on drift. */
  finish(): string[] {
    for (const [qube, left] of this.#left) this.history.attempt((store) => noteLeft(store, 'settings', qube, left));
    return driftNotes([...this.#overwritten]);
  }

  #leftBefore(qube: string): Left {
    if (!this.#before.has(qube))
      this.#before.set(qube, this.history.attempt((store) => leftIn(store, 'settings', qube)) ?? (new Map() as Left));
    return this.#before.get(qube)!;
  }

  #isSecret({ kind, name }: QubeSetting, text: string | undefined): boolean {
    return Boolean(text) && (this.secrets.holds(text) || (kind === 'feature' && this.secrets.isSecretKey(name)));
  }

  /** Where qubesd does not say, undo will take the qube for another, and leave it alone. */
  #uuidOf(qube: string): Promise<string> {
    return getProperty(this.plain, qube, 'uuid').then(
      ({ value }) => value,
      () => '',
    );
  }

  async #noteCreated(qube: string): Promise<void> {
    this.#created.add(qube);
    this.#before.delete(qube);
    this.history.attempt((store) => ['files', 'settings'].forEach((kind) => store.remove(kind, qube)));
    this.history.add({ type: 'created', qube, uuid: await this.#uuidOf(qube) });
    (this.history.newQubes ??= new NewQubes(this.plain, this.history)).add(qube);
  }

  async #write(setting: QubeSetting, send: () => Promise<string>): Promise<string> {
    const { qube, kind, name } = setting;
    // If it cannot be read, the call itself is the one to say what is wrong.
    const read = (): Promise<string | undefined | null> => readSetting(this.plain, setting).catch(() => null);
    const old = await read();
    if (old !== null) this.sees(setting, old);
    const reply = await send();
    const value = await read();
    const isSecret = (text: string | undefined): boolean => this.#isSecret(setting, text);
    if (value !== null) this.sees(setting, value);
    if (old === value || this.#created.has(qube)) return reply;
    const key = `${qube} ${settingName(setting)}`;
    if (!this.#written.has(key) && old !== null && hasDrifted(this.#leftBefore(qube), setting, old))
      this.#overwritten.add(`${settingName(setting)} of ${qube}`);
    this.#written.add(key);
    // What a secret replaces was most likely one too.
    if (old === null || value === null || this.secrets.holds(name) || isSecret(old) || (old && isSecret(value))) {
      const what = this.secrets.mask(`its ${kind} ${name}`.trim());
      this.history.add({ type: 'irreversible', qube, what: `${what}, whose old value is not stored` });
    } else {
      const stored = isSecret(value)
        ? { old, new: undefined, isSecret: true }
        : { old, new: value, isSecret: undefined };
      this.history.add({ type: 'setting', ...setting, uuid: await this.#uuidOf(qube), ...stored });
    }
    return reply;
  }
}
