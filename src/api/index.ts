export { change, failed, unchanged, type Outcome, type Plan } from '../engine/context/plan.ts';
export { QctlError } from '../base/diagnostics/diagnostic.ts';
export * from '../engine/extend/definitions.ts';
export type { Host } from '../engine/host/host.ts';
export type { Json } from '../base/python/data.ts';
export { apply, type ApplyOptions } from './apply.ts';
export { withDisposable, type CommandResult, type Disposable, type DisposableOptions } from './disposable.ts';
export type { CommonOptions, StateOptions } from './options.ts';
export type { ProgressEvent, Result, StateResult, TargetResult } from './results.ts';
