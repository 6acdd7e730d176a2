import type { Storage } from '../machines/storage.ts';
import type { Fleet } from '../model/fleet.ts';
import type { QubeRecord } from '../model/state.ts';
import type { Disposables } from './disposables.ts';
import type { SandboxPower } from './power.ts';

export interface System {
  readonly fleet: Fleet;
  readonly power: SandboxPower;
  readonly storage: Storage;
  readonly disposables: Disposables;
}

export interface Call extends System {
  /** The destination. */
  readonly qube: QubeRecord;
  readonly arg: string;
  readonly payload: string;
}

/** One method of the Admin API. A call that brings anything not named in `takes` gets an empty reply. */
export interface AdminMethod {
  readonly takes?: 'arg' | 'payload' | 'both';
  /** Whom it may be sent to, if not to any qube. */
  readonly to?: 'dom0' | 'others';
  readonly answer: (call: Call) => string | void | Promise<string | void>;
}

export type Methods = Readonly<Record<string, AdminMethod>>;

export const lines = (items: Iterable<string>): string => [...items].map((item) => `${item}\n`).join('');
