import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { PackageManager } from '../../system/packages/manager.ts';
import { operand } from '../../system/tool.ts';
import type { NamedPackage } from './args.ts';

/** One package as a state or a function asks for it. */
export interface Request {
  readonly name: string;
  /** Conditions on its version. */
  readonly spec?: string;
  /** The address of its file. */
  readonly source?: string;
}

export interface PackageRequestArgs {
  readonly name?: string;
  readonly version?: string;
  readonly pkgs?: readonly NamedPackage[];
  readonly sources?: readonly NamedPackage[];
  readonly normalize: boolean;
}

/** The packages that `name`, `pkgs` or `sources` ask for, each once. */
export function requestsOf(manager: PackageManager, args: PackageRequestArgs): Request[] {
  const { name, version, pkgs, sources } = args;
  if (pkgs?.length && sources?.length) throw new QctlError('Only one of "pkgs" and "sources" is permitted.');
  const entries = sources?.length ? sources : (pkgs ?? (name === undefined ? [] : [{ name, value: version }]));
  const requests = new Map<string, Request>();
  for (const entry of entries) {
    // apt's own `name=version` is accepted too.
    const [written = '', inline] = manager.format === 'deb' ? entry.name.split('=') : [entry.name];
    const name = operand('package name', args.normalize ? manager.normalize(written) : written);
    requests.set(name, entries === sources ? { name, source: entry.value } : { name, spec: entry.value ?? inline });
  }
  return [...requests.values()];
}

export const namesOf = (packages: readonly { readonly name: string }[]): string[] => packages.map(({ name }) => name);

/** Such as `vim` or `vim=9.1` or `vim>=9`. */
export function describeRequests(requests: readonly Request[]): string {
  return requests.map(({ name, spec }) => name + (spec?.replace(/^(?![!<=>])/, '=') ?? '')).join(', ');
}
