export { QctlError } from '../diagnostics/diagnostic.ts';
export { apply, type ApplyOptions } from './apply.ts';
export { withDisposable, type CommandResult, type Disposable, type DisposableOptions } from './disposable.ts';
export type { CommonOptions, StateOptions } from './options.ts';
export type { ProgressEvent, Result, StateResult, TargetResult } from './results.ts';
