import fs from 'node:fs';
import path from 'node:path';
import { QctlError } from '../base/diagnostics/diagnostic.ts';

/** Raised when a sandbox made by this version could not be read by the one before. */
export const FORMAT = 1;

export type Form = 'namespaces' | 'folders';

const OWN_FOLDER = '.sandbox';
/** Where dom0 sees that folder. */
export const SANDBOX_IN_DOM0 = '/run/qctl-sandbox';

/** Where things are in a sandbox's folder. */
export class Layout {
  constructor(
    readonly folder: string,
    readonly form: Form,
    readonly qubesHaveNode: boolean,
  ) {}

  /** A path in the part of the folder that only the sandbox itself writes. */
  own(...names: string[]): string {
    return path.join(this.folder, OWN_FOLDER, ...names);
  }

  get program(): string {
    return this.own('program.cjs');
  }

  /** Held for as long as the daemon, or anything that it started, lives. */
  get lock(): string {
    return this.own('daemon.lock');
  }
}

export function markSandbox(layout: Layout): void {
  const mark: Mark = { format: FORMAT, form: layout.form, node: layout.qubesHaveNode };
  fs.writeFileSync(layout.own('format.json'), `${JSON.stringify(mark)}\n`);
}

interface Mark {
  readonly format: number;
  readonly form: Form;
  /** A sandbox that does not say has Node in its qubes. */
  readonly node?: boolean;
}

function readMark(folder: string): Mark {
  try {
    return JSON.parse(fs.readFileSync(path.join(folder, OWN_FOLDER, 'format.json'), 'utf8')) as Mark;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EACCES') throw new QctlError(`${folder} belongs to another user`);
    throw new QctlError(`${folder} is not a sandbox`, { hint: "Make one with 'qctl sandbox create DIR'." });
  }
}

export function findSandbox(folder: string, { anyFormat = false } = {}): Layout {
  const { format, form, node = true } = readMark(folder);
  if (format !== FORMAT && !anyFormat) {
    const hint = "Use the qctl that made it, or save its srv and etc/salt, then 'qctl sandbox destroy' it.";
    throw new QctlError(`the sandbox ${folder} has format ${format}, and this qctl reads format ${FORMAT}`, { hint });
  }
  const layout = new Layout(fs.realpathSync(folder), form, node);
  const owner = fs.statSync(layout.own()).uid;
  if (owner === process.getuid?.()) return layout;
  throw new QctlError(`the sandbox ${folder} belongs to ${owner === 0 ? 'root' : `the user with id ${owner}`}`, {
    hint: 'Run qctl as that user, or make a sandbox of your own.',
  });
}
