import type { Context } from '../../engine/context/context.ts';
import { change, failed, isEmpty, unchanged, type Plan, type PlannedFile } from '../../engine/context/plan.ts';
import type { FileInfo } from '../../engine/host/host.ts';
import { SECRET_DIFF } from '../../language/secrets/mask.ts';
import { backUp } from './backup.ts';
import { describeChange, describeNewFile, HIDDEN_DIFF, MAX_DIFF_BYTES, TOO_LARGE_TO_DIFF } from './describe-change.ts';
import { followLinks, requireParent, type Destination } from './paths.ts';
import { holds, once, type Payload } from './payload.ts';
import {
  attributesOf,
  defaultFileMode,
  folderModeFor,
  permissionChanges,
  setPermissions,
  type Permissions,
} from './permissions.ts';

/** Those of a state's arguments that say how a file is kept. */
interface FileOptions {
  readonly dir_mode?: number;
  readonly makedirs?: boolean;
  readonly create?: boolean;
  readonly replace?: boolean;
  readonly follow_symlinks?: boolean;
  readonly show_changes?: boolean;
  readonly backup?: string;
}

/** One file as it should be. */
export interface WantedFile {
  readonly name: string;
  /** Called only if the contents matter. Without it, any contents will do, and a new file is empty. */
  readonly open?: () => Promise<Payload & { readonly mode?: number }>;
  /** The contents come from a `source`. Salt reports the mode of such a new file even where none was asked for. */
  readonly fromSource?: boolean;
  readonly permissions: Permissions;
  /** Take the mode from the source. */
  readonly keepMode?: boolean;
  readonly options: FileOptions;
  /** What the file held when the contents were made from it. See `WriteOptions`. */
  readonly basedOn?: Uint8Array | null;
  /** Sees the new contents before they land, and throws to refuse them. */
  readonly vet?: (payload: Payload) => Promise<void>;
}

const commentsFor = (name: string): { would: string; done: string } => ({
  would: `The file ${name} is set to be changed\nNote: No changes made, actual changes may\nbe different due to other states.`,
  done: `File ${name} updated`,
});

async function contentsOf(wanted: WantedFile): Promise<{ payload?: Payload; permissions: Permissions }> {
  const payload = await wanted.open?.();
  return {
    payload,
    permissions: wanted.keepMode ? { ...wanted.permissions, mode: payload?.mode } : wanted.permissions,
  };
}

async function planNewFile(context: Context, wanted: WantedFile, file: string): Promise<Plan> {
  const { host } = context;
  const { name, fromSource, options } = wanted;
  const { payload, permissions } = await contentsOf(wanted);
  const mode = permissions.mode ?? defaultFileMode(host);
  // Salt starts a file as its own and private, and reports how the result differs from that.
  const start = { kind: 'file', mode: 0o600, uid: host.facts.uid, gid: host.facts.gid } as const;
  const planned: PlannedFile = {
    path: file,
    action: 'create',
    diff: () => (payload && !payload.isRemote ? diffOf(context, wanted, file, undefined, payload) : undefined),
    attributes: permissionChanges({ ...start, mode: defaultFileMode(host) }, permissions),
  };
  const plan = change(
    { newfile: name },
    async () => {
      const content = (await payload?.content()) ?? new Uint8Array();
      if (payload) await wanted.vet?.(payload);
      await requireParent(host, file, options.makedirs ?? false, {
        ...attributesOf(permissions),
        mode: options.dir_mode ?? folderModeFor(permissions.mode),
      });
      // A file that another program has made meanwhile may be one that the state is to leave alone.
      const basedOn = payload && options.replace !== false ? wanted.basedOn : null;
      await host.write(file, content, { ...attributesOf(permissions), mode, basedOn });
      const differences = permissionChanges(start, fromSource ? { ...permissions, mode } : permissions);
      if (payload) return { changes: { diff: 'New file', ...differences } };
      return { changes: { new: `file ${name} created`, ...differences }, comment: 'Empty file' };
    },
    commentsFor(name),
  );
  return { ...plan, files: [planned] };
}

async function diffOf(
  context: Context,
  wanted: WantedFile,
  file: string,
  found: FileInfo | undefined,
  payload: Payload,
): Promise<string> {
  if (context.settings.flag('obfuscate_templates')) return '<Obfuscated Template>';
  if (wanted.options.show_changes === false) return HIDDEN_DIFF;
  if (Math.max(found?.size ?? 0, await payload.size()) > MAX_DIFF_BYTES) return TOO_LARGE_TO_DIFF;
  if (!found) {
    const bytes = await payload.bytes();
    return context.secrets.holds(bytes) ? SECRET_DIFF : describeNewFile(bytes);
  }
  const sides = await Promise.all([found.content ?? context.host.read(file), payload.bytes()]);
  return context.secrets.holds(sides) ? SECRET_DIFF : describeChange(...sides);
}

async function planUpdate(
  context: Context,
  wanted: WantedFile,
  { file, isLink }: Destination,
  found: FileInfo,
): Promise<Plan> {
  const { host } = context;
  const { name, options } = wanted;
  const { payload, permissions } =
    options.replace === false ? { permissions: wanted.permissions } : await contentsOf(wanted);
  if (payload && found.kind !== 'file') return failed(`Specified target ${name} is not a regular file`);
  const differences = permissionChanges(found, permissions);
  const unlink = isLink && options.follow_symlinks === false;
  const same = !payload || (await holds(host, file, found, payload));
  const planned = { path: unlink ? name : file, action: 'change', attributes: differences } as const;

  if (!payload || (same && !unlink)) {
    const adjust = (): Promise<void> => setPermissions(host, file, found, permissions);
    if (!isEmpty(differences)) return { ...change(differences, adjust, commentsFor(name)), files: [planned] };
    if (!payload) return unchanged(`File ${name} exists with proper permissions. No changes made.`);
    return unchanged(`${context.test ? 'The file' : 'File'} ${name} is in the correct state`);
  }
  const diff = same ? 'Replace symbolic link with regular file' : await diffOf(context, wanted, file, found, payload);
  const plan = change(
    { diff, ...differences },
    async () => {
      const content = await payload.content();
      await wanted.vet?.(payload);
      await backUp(context, file, found, options.backup);
      const { uid = found.uid, gid = found.gid, mode = found.mode } = permissions;
      await host.write(unlink ? name : file, content, { uid, gid, mode, basedOn: wanted.basedOn });
    },
    commentsFor(name),
  );
  return { ...plan, files: [{ ...planned, diff: () => diff }] };
}

export async function planFile(context: Context, given: WantedFile): Promise<Plan> {
  const wanted = { ...given, open: given.open && once(given.open) };
  const { name, open, options } = wanted;
  const willRead = open !== undefined && options.replace !== false;
  const looking = followLinks(context.host, name, { willRead });
  // Contents that matter whatever is found are rendered while a qube answers. Their errors are told in their turn.
  if (willRead && options.create !== false) await Promise.allSettled([looking, open()]);
  const destination = await looking;
  const { file, found } = destination;
  if (options.create === false && found?.kind !== 'file') {
    return unchanged(`File ${name} is not present and is not set for creation`);
  }
  if (found?.kind === 'directory' || name.endsWith('/')) return failed(`Specified target ${name} is a directory`);
  if (found) return planUpdate(context, wanted, destination, found);
  return planNewFile(context, wanted, options.follow_symlinks === false ? name : file);
}
