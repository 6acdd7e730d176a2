import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { PythonLoader } from './python.ts';

export interface StatOptions {
  readonly follow?: boolean;
  /** The file is about to be read. A small one's `content` then comes along, which saves a qube a round trip. */
  readonly willRead?: boolean;
}

export interface FileInfo {
  readonly kind: 'file' | 'directory' | 'link' | 'other';
  /** Permission bits, with setuid, setgid and sticky. */
  readonly mode: number;
  readonly uid: number;
  readonly gid: number;
  readonly size: number;
  /** Seconds since the epoch. */
  readonly atime: number;
  readonly mtime: number;
  readonly ctime: number;
  readonly linkTarget?: string;
  /** Only after `willRead`, and not always then. */
  readonly content?: Buffer;
}

export interface Attributes {
  readonly mode?: number;
  readonly uid?: number;
  readonly gid?: number;
}

export interface WriteOptions extends Attributes {
  /**
   * Makes the write an edit: these are the bytes that were read, or `null` if there was no file. What others have appended
   * since is kept after the new bytes. After any other change the write fails with `ESTALE`.
   */
  readonly basedOn?: Uint8Array | null;
}

export interface TemporaryOptions {
  /** For what may be large. A qube's /tmp is in memory. */
  readonly onDisk?: boolean;
  /** Make it in this folder, for what is to be renamed into place there. */
  readonly parent?: string;
  /** `endState` removes it. */
  readonly forState?: boolean;
}

/** Bytes to write: whole, as a stream, or those of another file on the same host. */
export type Content = Uint8Array | AsyncIterable<Uint8Array> | { readonly copyOf: string };

export type HashAlgorithm = 'md5' | 'sha1' | 'sha224' | 'sha256' | 'sha384' | 'sha512';

export interface ProcessOptions {
  readonly cwd?: string;
  /** Laid over the host's environment; `null` removes a variable. */
  readonly env?: Readonly<Record<string, string | null>>;
  readonly cleanEnv?: boolean;
  readonly stdin?: Uint8Array | string;
  /** Run as this user, with that user's groups, home and environment. */
  readonly user?: string;
  readonly group?: string;
  readonly umask?: number;
  /** Past this, the whole process group is ended. */
  readonly timeoutSeconds?: number;
  /** Send stderr to stdout. */
  readonly mergeStderr?: boolean;
  /** The output is only for people to read, so too much of it loses its middle where it would fail the call. */
  readonly mayShorten?: boolean;
  /** Only the status is wanted. */
  readonly discardOutput?: boolean;
  /** Start the program and leave it running. */
  readonly background?: boolean;
  /** Hears the latest line of output now and then, for the live view. */
  readonly onOutput?: (line: string) => void;
}

export interface CommandExit {
  /** The exit status, or minus the signal's number. */
  readonly status: number;
  readonly stdout: Buffer;
  readonly stderr: Buffer;
  readonly pid: number;
  readonly timedOut: boolean;
}

export interface User {
  readonly name: string;
  readonly uid: number;
  readonly gid: number;
  readonly gecos: string;
  readonly home: string;
  readonly shell: string;
  /** The names of all its groups, the primary one included. */
  readonly groups: readonly string[];
}

export interface Group {
  readonly name: string;
  readonly gid: number;
  readonly members: readonly string[];
}

export interface DownloadOptions {
  readonly proxy?: string;
  readonly verifyTls?: boolean;
}

/** What a host says of itself once, when it is reached. */
export interface Facts {
  readonly hostname: string;
  readonly kernel: { readonly name: string; readonly release: string; readonly version: string };
  readonly machine: string;
  readonly cpus: number;
  readonly uid: number;
  readonly gid: number;
  readonly umask: number;
  readonly environment: Readonly<Record<string, string>>;
}

/**
 * The machine that states act on: dom0 itself, or a qube through its agent. Calls may overlap, and overlapping calls
 * to a qube share one round trip.
 */
export interface Host {
  readonly facts: Facts;

  /** Nothing if the path is missing. A link is described as a link unless `follow` is set. */
  stat(path: string, options?: StatOptions): Promise<FileInfo | undefined>;
  list(path: string): Promise<(FileInfo & { readonly name: string })[]>;
  /** The path with every link resolved; its last parts need not exist. */
  realpath(path: string): Promise<string>;
  read(path: string, range?: { readonly offset: number; readonly length: number }): Promise<Buffer>;
  hash(path: string, algorithm: HashAlgorithm): Promise<string>;

  /**
   * Replaces the path itself in one step. A file that was there passes on its owner, mode and SELinux label,
   * unless `options` gives others. It is written in place instead if it is a mount point or has other hard links,
   * or if this is an edit and another process is writing to it.
   */
  write(path: string, content: Content, options?: WriteOptions): Promise<void>;
  /** Adds up to `PIECE_BYTES` to a file that exists, as `>>` does. */
  append(path: string, bytes: Uint8Array): Promise<void>;
  /** Makes one folder, whose parent must exist. */
  mkdir(path: string, attributes?: Attributes): Promise<void>;
  /** Makes a link in one step, in place of any file or link at `path`. */
  symlink(target: string, path: string): Promise<void>;
  hardlink(target: string, path: string): Promise<void>;
  rename(from: string, to: string): Promise<void>;
  /** Removes a file, a link or a whole folder. A missing path is no error. */
  remove(path: string): Promise<void>;
  /** Acts on a link itself, whose mode is left alone. */
  setAttributes(
    path: string,
    attributes: Attributes & { readonly atime?: number; readonly mtime?: number },
  ): Promise<void>;
  /** A new private folder, removed at the latest when the run ends. */
  temporaryFolder(options?: TemporaryOptions): Promise<string>;
  /** Removes the temporary folders that were made for a state. */
  endState(): Promise<void>;
  /** Fetches an http(s) URL on the host itself, into `path`. */
  download(url: string, path: string, options?: DownloadOptions): Promise<void>;

  /** A non-zero status is a result, not an error. A program that cannot start is a `HostError`. */
  run(argv: readonly string[], options?: ProcessOptions): Promise<CommandExit>;
  /** Starts the program that runs a tree's own Python. It ends with the host at the latest. */
  startPython(): Promise<PythonLoader>;
  which(program: string): Promise<string | undefined>;
  /** Changes `facts.environment`, and with it the environment of every later command; `null` removes a variable. */
  setEnvironment(variables: Readonly<Record<string, string | null>>): Promise<void>;
  user(nameOrId: string | number): Promise<User | undefined>;
  group(nameOrId: string | number): Promise<Group | undefined>;

  /** Ends running commands and removes temporary files. */
  close(): Promise<void>;
}

/** One call failed. `code` is the errno's name, such as `ENOENT`, where there is one. */
export class HostError extends QctlError {
  constructor(
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

/** The host can no longer be reached or believed. This ends the run, not just one state. */
export class HostLostError extends QctlError {}
