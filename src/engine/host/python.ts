import type { Data } from '../../base/python/data.ts';
import type { PyDict } from '../../base/python/dict.ts';
import type { Value } from '../../base/python/value.ts';
import type { DumpOptions } from '../../language/yaml/dump.ts';
import type { LogLevel } from '../context/events.ts';

export type PythonKind = 'function' | 'state';

/** An exception, with the places in the tree's files that it went through, innermost first. */
export interface PythonFailure {
  readonly message: string;
  readonly places: readonly { readonly file: string; readonly line?: number }[];
}

/** How a request to a tree's Python ended. */
export type PythonEnding =
  | {
      readonly type: 'returned';
      readonly value: Value;
      /** The arguments that a function has changed in place. */
      readonly changed?: readonly { readonly index: number; readonly value: Value }[];
      readonly exitCode?: number;
      /** Of the grains modules, of which the others go on. */
      readonly failures?: readonly PythonFailure[];
    }
  | { readonly type: 'raised'; readonly failure: PythonFailure }
  /** No module that loads here has the name. `isBroken` unless it is by a `__virtual__`. */
  | { readonly type: 'absent'; readonly isBroken: boolean; readonly failure?: PythonFailure };

/** All that a tree's Python may ask while it serves a request. */
export type PythonQuestion =
  | {
      readonly type: 'call';
      readonly kind: PythonKind;
      readonly name: string;
      readonly args: Value[];
      readonly keywords: PyDict;
      readonly test: boolean;
    }
  | { readonly type: 'find'; readonly kind: PythonKind; readonly name: string }
  | { readonly type: 'names'; readonly kind: PythonKind }
  /** With no key, it asks for all. */
  | { readonly type: 'read'; readonly what: 'pillar' | 'grains' | 'opts'; readonly keys: readonly Value[] }
  | { readonly type: 'load-yaml'; readonly text: string }
  | ({ readonly type: 'dump-yaml'; readonly value: Value } & DumpOptions);

export interface PythonTurn {
  readonly message: PythonEnding | PythonQuestion;
  /** What was printed and logged since the last turn. */
  readonly logs: readonly { readonly level: LogLevel; readonly message: string }[];
  readonly secretsRead: readonly Value[];
}

/** `targets/qctl_loader`, running on a host. The two sides take turns, and what it says has been checked. */
export interface PythonLoader {
  /** Nothing if its process has ended. */
  tell(message: Data): Promise<PythonTurn | undefined>;
  /** Ends it, even in the middle of a turn. */
  close(): void;
}
