import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { arg, type ArgValues } from '../../engine/context/arg.ts';
import type { Context } from '../../engine/context/context.ts';
import type { Host } from '../../engine/host/host.ts';
import { flags, operand, outputLines, runChecked, runTool } from '../../system/tool.ts';

const UNIT_SUFFIX = /\.(service|socket|device|mount|automount|swap|target|path|timer|slice|scope)$/;

export type UnitAction = 'start' | 'stop' | 'restart' | 'reload' | 'force-reload';

const knownOfSystemd = (): { offline?: boolean } => ({});

/** True in a chroot or a container, where unit files can be changed but nothing can be started. */
export async function isOffline({ host, memo }: Context): Promise<boolean> {
  const kept = memo.of(knownOfSystemd);
  kept.offline ??= (await runTool(host, ['systemctl', 'is-system-running'])).stdout.trim() === 'offline';
  return kept.offline;
}

export async function reloadUnitFiles(host: Host): Promise<void> {
  await runChecked(host, ['systemctl', 'daemon-reload']);
}

/** The state of each unit file, with services by their short names. */
export async function unitFiles(host: Host): Promise<Map<string, string>> {
  const output = await runChecked(host, ['systemctl', 'list-unit-files', '--no-legend', '--no-pager', '--full']);
  const rows = outputLines(output).map((line) => line.split(/\s+/));
  return new Map(rows.map(([unit = '', state = '']) => [unit.replace(/\.service$/, ''), state]));
}

export interface UnitFile {
  readonly available: boolean;
  readonly enabled: boolean;
  /** It has no [Install] section, so it counts as enabled and cannot be disabled. */
  readonly fixed: boolean;
}

/** One systemd unit. Only `run`, `setEnabled` and `setMasked` change anything. */
export class Unit {
  readonly #unit: string;

  constructor(
    private readonly context: Context,
    readonly name: string,
  ) {
    this.#unit = UNIT_SUFFIX.test(operand('service name', name)) ? name : `${name}.service`;
  }

  async file(): Promise<UnitFile> {
    const { status, stdout } = await runTool(this.context.host, ['systemctl', 'is-enabled', this.#unit]);
    const state = outputLines(stdout).at(-1) ?? 'not-found';
    const available = state !== 'not-found' || (await this.property('LoadState')) === 'loaded';
    return { available, enabled: status === 0, fixed: state === 'static' };
  }

  async isActive(): Promise<boolean> {
    if (await isOffline(this.context)) return false;
    return (await runTool(this.context.host, ['systemctl', 'is-active', this.#unit])).status === 0;
  }

  async isMasked(runtime: boolean): Promise<boolean> {
    const link = await this.context.host.stat(`${runtime ? '/run' : '/etc'}/systemd/system/${this.#unit}`);
    return link?.linkTarget === '/dev/null';
  }

  async property(name: string): Promise<string | undefined> {
    if (await isOffline(this.context)) return undefined;
    const { stdout } = await runTool(this.context.host, ['systemctl', 'show', `--property=${name}`, this.#unit]);
    return outputLines(stdout)
      .find((line) => line.startsWith(`${name}=`))
      ?.slice(name.length + 1);
  }

  async run(job: UnitAction, { no_block }: { readonly no_block?: boolean } = {}): Promise<void> {
    const { host } = this.context;
    if (await isOffline(this.context)) throw new QctlError(`cannot ${job} ${this.name}: systemd is not running here`);
    const [stale, loaded] = await Promise.all([this.property('NeedDaemonReload'), this.property('LoadState')]);
    if (stale === 'yes' || loaded === 'not-found') await reloadUnitFiles(host);
    await runChecked(host, ['systemctl', ...flags({ '--no-block': no_block }), job, this.#unit]);
  }

  async setEnabled(enabled: boolean): Promise<void> {
    await runChecked(this.context.host, ['systemctl', enabled ? 'enable' : 'disable', this.#unit]);
  }

  async setMasked(masked: boolean, runtime: boolean): Promise<void> {
    const argv = ['systemctl', masked ? 'mask' : 'unmask', ...flags({ '--runtime': runtime }), this.#unit];
    await runChecked(this.context.host, argv);
  }

  /** The masks that are in place and are to be lifted: `true` stands for the runtime one. */
  async masksToLift({ unmask, unmask_runtime }: Unmasking): Promise<boolean[]> {
    const masks: boolean[] = [];
    if (unmask && (await this.isMasked(false))) masks.push(false);
    if (unmask_runtime && (await this.isMasked(true))) masks.push(true);
    return masks;
  }

  async liftMasks(unmasking: Unmasking): Promise<void> {
    for (const runtime of await this.masksToLift(unmasking)) await this.setMasked(false, runtime);
  }
}

export const unmaskArgs = {
  unmask: arg.flag('Lift a lasting mask first.'),
  unmask_runtime: arg.flag('Lift a runtime mask first.'),
};
type Unmasking = Partial<ArgValues<typeof unmaskArgs>>;

export const noBlockArg = arg.flag('Queue the job and do not wait for it.');
export const runtimeArg = arg.flag('Use the mask in /run, which is gone after a reboot.');
