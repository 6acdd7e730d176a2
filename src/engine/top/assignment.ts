import type { SourceLocation } from '../../base/diagnostics/diagnostic.ts';

/** An SLS that a top file or a command line gives to a target. */
export interface Assignment {
  readonly saltenv: string;
  /** A dotted name, or a glob of them. */
  readonly sls: string;
  /** Where a top file names it. */
  readonly location?: SourceLocation;
  /** The environment that holds that top file. */
  readonly topEnv?: string;
}
