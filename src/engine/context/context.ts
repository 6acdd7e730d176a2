import type { PyDict } from '../../base/python/dict.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { Secrets } from '../../language/secrets/secrets.ts';
import type { AdminClient } from '../../qubesd/client.ts';
import type { TreePython } from '../extend/python/find.ts';
import type { FileServer } from '../fileserver/file-server.ts';
import type { Host } from '../host/host.ts';
import type { FunctionDefinition } from './define-function.ts';
import type { StateDefinition } from './define-state.ts';
import type { Emit } from './events.ts';
import type { LateGrains } from './late-grains.ts';
import type { Memo } from './memo.ts';
import type { PillarRequest } from './pillar-request.ts';
import type { Site } from './site.ts';

/** States or functions by their full names, such as `file.managed`. */
export interface Catalogue<Definition> {
  get(name: string): Definition | undefined;
  /** All names, or at least those of one family. */
  names(family?: string): readonly string[];
  /** Why a name is missing, where more is known than a near name: its module did not load, for one. */
  whyMissing?(name: string): string | undefined;
}

/** What only code that runs in dom0 has. A worker never does. */
export interface Dom0Access {
  readonly site: Site;
  /** dom0 itself, also in `lint` and `explain`, where the context's host runs nothing. */
  readonly host: Host;
  readonly pillarFiles: FileServer;
  /** Missing on a machine that is not Qubes. */
  readonly qubes: AdminClient | undefined;
  readonly hasQube: (name: string) => Promise<boolean>;
  /** The same state, but that it fails where it would leave the qrexec policy unreadable. */
  readonly guardPolicy: (state: StateDefinition) => StateDefinition;
  readonly renderPillar: (context: Context, request: PillarRequest) => Promise<PyDict>;
}

/** All that templates, states and functions know of their target. Vary it with a spread. */
export interface Context {
  readonly id: string;
  readonly settings: Settings;
  /** Without the costly ones, until `loadGrains` has asked `lateGrains` for them. */
  readonly grains: PyDict;
  readonly lateGrains?: LateGrains;
  readonly pillar: PyDict;
  /** Whatever makes text from text, as a serializer does, reports it to `secrets.derive`. */
  readonly secrets: Secrets;
  readonly host: Host;
  readonly files: FileServer;
  readonly dom0: Dom0Access | undefined;
  readonly states: Catalogue<StateDefinition>;
  readonly functions: Catalogue<FunctionDefinition>;
  readonly python?: TreePython;
  /** The environment of a `salt://` address that names none. */
  readonly saltenv: string;
  /** True in a dry run. The runner acts on it; a state only reads it to excuse what an earlier state would make. */
  readonly test: boolean;
  readonly memo: Memo;
  readonly emit: Emit;
  /** Once aborted, no further state starts. */
  readonly stop: AbortSignal;
  /** How many renders are under way around this code. */
  readonly renderDepth?: number;
}
