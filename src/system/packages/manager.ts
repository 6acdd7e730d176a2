import type { Data } from '../../base/python/data.ts';
import type { VersionScheme } from './versions.ts';

/** Versions by package name, oldest first. rpm can hold several of one name. */
export type Versions = ReadonlyMap<string, readonly string[]>;

export interface InstalledPackages {
  readonly installed: Versions;
  /** Packages whose installation broke off, as when a script of theirs failed. */
  readonly unfinished: Versions;
  /** Packages that were removed but left their configuration. */
  readonly residual: Versions;
}

/** Salt's arguments, by their own names. Each manager reads those that it has a use for. */
export interface PackageOptions {
  readonly fromrepo?: string;
  readonly enablerepo?: readonly string[];
  readonly disablerepo?: readonly string[];
  readonly disableexcludes?: string;
  readonly setopt?: readonly string[];
  readonly skip_verify?: boolean;
  readonly install_recommends?: boolean;
  readonly only_upgrade?: boolean;
  readonly force_yes?: boolean;
  readonly force_conf_new?: boolean;
  readonly allow_downgrades?: boolean;
  readonly dist_upgrade?: boolean;
  readonly downloadonly?: boolean;
  readonly minimal?: boolean;
  readonly obsoletes?: boolean;
  readonly security?: boolean;
  readonly sysupgrade?: boolean;
  /** More of dnf's own flags, for an upgrade. */
  readonly dnfFlags?: readonly string[];
  readonly exclude?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  /** Keep the repositories' index in this folder, and leave the system's own alone. */
  readonly indexFolder?: string;
}

export interface PackageSelection {
  readonly name: string;
  /** An exact version. */
  readonly version?: string;
  /** A package file on the host, to use in place of a repository. */
  readonly file?: string;
}

export type InstallAction = 'install' | 'downgrade' | 'reinstall';

/** One system's package programs. It keeps no answers: `Packages` does the remembering. */
export interface PackageManager {
  readonly format: 'deb' | 'rpm' | 'pacman';
  readonly scheme: VersionScheme;
  /** The files and folders that say which repositories there are and which keys sign them. */
  readonly repositoryPaths: readonly string[];
  /** The files and folders that change whenever a package does. */
  databasePaths(): Promise<readonly string[]>;

  /** A name as the inventory has it, without the machine's own architecture. */
  normalize(name: string): string;
  inventory(): Promise<InstalledPackages>;
  /** The installed packages that provide a name. */
  providers(name: string): Promise<string[]>;
  /** Whether a name that never shows in the inventory is installed all the same. */
  installedElsewhere?(name: string): Promise<boolean>;
  /** The packages that installed a file. */
  owners(path: string): Promise<string[]>;
  versionOfFile(path: string): Promise<string>;

  /** Returns what Salt's `pkg.refresh_db` does. */
  refresh(options: PackageOptions): Promise<Data>;
  /** Whether the index has no bearing on installing this. */
  bypassesIndex?(selection: { readonly name: string; readonly source?: string }): boolean;
  /** The version that the manager would choose, by name. Pins and priorities may make it an older one. */
  candidates(names: readonly string[], options: PackageOptions): Promise<Map<string, string>>;
  /** All that the repositories have, newest first. */
  versions(names: readonly string[], options: PackageOptions): Promise<Versions>;
  /** The version that an upgrade would bring, by name. */
  upgrades(options: PackageOptions): Promise<Map<string, string>>;

  install(action: InstallAction, selections: readonly PackageSelection[], options: PackageOptions): Promise<void>;
  remove(action: 'remove' | 'purge', selections: readonly PackageSelection[], options: PackageOptions): Promise<void>;
  /** Upgrades these packages, or all if none is named. */
  upgrade(names: readonly string[], options: PackageOptions): Promise<void>;

  holds(): Promise<Set<string>>;
  setHold(names: readonly string[], hold: boolean): Promise<void>;
}
