import path from 'node:path';
import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import type { Context } from '../../../engine/context/context.ts';
import { atName, defineState } from '../../../engine/context/define-state.ts';
import { change, failed, isEmpty, unchanged, type Outcome, type Plan } from '../../../engine/context/plan.ts';
import type { Host } from '../../../engine/host/host.ts';
import { isWithin } from '../../../engine/host/path.ts';
import { absolutePath, isFolder } from '../../../system/files/paths.ts';
import { resolveOwner } from '../../../system/files/permissions.ts';
import { isUrl, openSource, type SourceFile } from '../../../system/files/source.ts';
import { extract, type Extraction } from '../extract.ts';
import { layOut, topLevel, type ArchiveLayout } from '../layout.ts';
import { readArchive, type Archive } from '../members.ts';
import { parseOptions } from '../options.ts';
import { survey } from '../survey.ts';
import { extractedArgs, type ExtractedArgs } from './arguments.ts';
import { lastHash, type LastHash } from './last-hash.ts';
import { pendingOwnership } from './ownership.ts';

function checkArguments(args: ExtractedArgs, folder: string): void {
  const { if_missing, enforce_ownership_on: owned } = args;
  if (args.clean && args.clean_parent) throw new QctlError("Only one of 'clean' and 'clean_parent' can be set to True");
  if (args.clean_parent && folder === '/') throw new QctlError('Refusing to clean "/"');
  if (args.skip_files_list_verify && args.skip_verify)
    throw new QctlError('Only one of "skip_files_list_verify" and "skip_verify" can be set to True');
  if (if_missing !== undefined && !path.isAbsolute(if_missing))
    throw new QctlError("Value for 'if_missing' is not an absolute path");
  if (owned !== undefined && !(path.isAbsolute(owned) && isWithin(owned, folder))) {
    throw new QctlError(`Value for 'enforce_ownership_on' must be an absolute path within ${folder}`);
  }
}

function guessFormat(address: string): Archive['format'] {
  if (/\.zip([?#].*)?$/i.test(address)) return 'zip';
  if (/\.(tar(\.(gz|bz2|xz|lzma|zst))?|tgz|tbz2?|txz|tlz|tzst)([?#].*)?$/i.test(address)) return 'tar';
  throw new QctlError(`Could not guess archive_format from ${address}`, { hint: 'Set archive_format to tar or zip.' });
}

function checkLayout(layout: ArchiveLayout, args: ExtractedArgs, address: string): void {
  const tops = topLevel(layout).map(([, { kind }]) => kind);
  if (tops.length === 0) throw new QctlError(`No files would be extracted from ${address}`);
  if (!args.enforce_toplevel || (!tops.includes('file') && tops.filter((kind) => kind === 'directory').length <= 1))
    return;
  throw new QctlError('Archive does not have a single top-level directory', {
    hint: "Set enforce_toplevel: False, and make sure that 'name' is a folder for this archive alone.",
  });
}

/** Salt lists the members as Python names them, or with options as tar does. */
function listedNames({ layout, archive }: Extraction, { options, trim_output }: ExtractedArgs): string[] {
  const withSlash = options !== '' && archive.format === 'tar';
  const names = layout.members.map(({ name, kind }) => (withSlash && kind === 'directory' ? `${name}/` : name));
  const most = trim_output === true ? 100 : Number(trim_output) || Infinity;
  if (names.length <= most) return names;
  return [...names.slice(0, most), ...(archive.format === 'zip' ? [`List trimmed after ${most} files.`] : [])];
}

async function pathsToClean(host: Host, args: ExtractedArgs, folder: string, tops: string[]): Promise<string[]> {
  if (!(await isFolder(host, folder))) return [];
  if (args.clean_parent) return (await host.list(folder)).map(({ name }) => path.join(folder, name));
  return args.clean ? tops : [];
}

async function planExtraction(
  context: Context,
  args: ExtractedArgs,
  folder: string,
  source: SourceFile,
  last?: LastHash,
): Promise<Plan> {
  const { host } = context;
  const { address } = source;
  const format = args.archive_format ?? guessFormat(address);
  if (args.password && format !== 'zip') return failed("The 'password' argument is only supported for zip archives");
  const options = parseOptions(args.options, format);
  const [owner, exists] = await Promise.all([resolveOwner(context, args), isFolder(host, folder)]);
  const archive = { address, format, password: args.password, path: await source.onHost() };
  const layout = layOut(await readArchive(host, archive), options);
  checkLayout(layout, args, address);

  const { complete, wrongType } = exists ? await survey(host, folder, layout) : { complete: false, wrongType: [] };
  if (wrongType.length > 0 && !(args.force || args.clean || args.clean_parent)) {
    return failed(
      `These paths exist, but are the incorrect type. To remove them, set 'force' to True.\n- ${wrongType.join('\n- ')}`,
    );
  }
  const tops = topLevel(layout).map(([place]) => path.join(folder, place));
  const owned = args.enforce_ownership_on ? [args.enforce_ownership_on] : tops;
  if (complete && !args.overwrite && !(args.source_hash_update && last && last.changed !== false)) {
    const present = 'All files in archive are already present';
    const pending = await pendingOwnership(host, folder, owned, owner);
    if (isEmpty(pending.byPath)) return unchanged(present);
    const would = `${present}. Ownership would be updated on one or more files/directories.`;
    return change({ 'updated ownership': true }, async () => void (await pending.apply()), { would, done: present });
  }

  const asListed = (file: string): string =>
    layout.places.get(path.relative(folder, file))?.kind === 'directory' ? `${file}/` : file;
  const apply = async (): Promise<Outcome> => {
    const cleaned = await pathsToClean(host, args, folder, tops);
    const clear = cleaned.length > 0 ? cleaned : wrongType;
    let ownershipChanged = false;
    const giveOwner = async (at: (file: string) => string): Promise<void> => {
      const pending = await pendingOwnership(host, at(folder), owned.map(at), owner);
      await pending.apply();
      ownershipChanged ||= !isEmpty(pending.byPath);
    };
    const keepModes = format === 'tar' || args.extract_perms;
    const extraction = {
      archive,
      layout,
      options,
      folder,
      clear,
      keepModes,
      folderOwner: { uid: owner.uid },
      last: args.if_missing,
      finish: giveOwner,
    };
    await extract(host, extraction);
    await giveOwner((file) => file);
    await last?.note();
    const removed = args.clean_parent
      ? `Directory ${folder}/ was removed prior to the extraction`
      : clear.map(asListed);
    const changes = {
      removed: clear.length > 0 ? removed : undefined,
      'updated ownership': ownershipChanged || undefined,
      directories_created: exists ? undefined : [`${folder}/`],
      extracted_files: listedNames(extraction, args),
    };
    return { changes };
  };
  return change({}, apply, {
    would: `Archive ${address} would be extracted to ${folder}/`,
    done: `${address} extracted to ${folder}/`,
  });
}

export const extracted = defineState({
  summary: 'Extract a tar or zip archive into a folder, unless all its paths are there.',
  details:
    'Nothing is written outside the folder or through a link. An archive with an absolute name, `..`, a device, ' +
    'a member below one of its own links, or a hard link to something outside it is refused whole. It needs `python3`.',
  args: extractedArgs,
  place: atName,
  async plan(args, context) {
    const { host } = context;
    const folder = path.resolve(await absolutePath(host, args.name));
    checkArguments(args, folder);
    if (args.if_missing && (await host.stat(args.if_missing, { follow: true })))
      return unchanged(`Path ${args.if_missing} exists`);
    const found = await host.stat(folder, { follow: true });
    if (found && found.kind !== 'directory') return failed(`${folder} exists and is not a directory`);

    const source = await openSource(context, { ...args, name: undefined });
    const tracked = args.source_hash_update || args.skip_files_list_verify;
    const last = tracked ? await lastHash(context, folder, source) : undefined;
    if (args.skip_files_list_verify && found && last?.changed === false)
      return unchanged(`Archive ${source.address} has been extracted already`);
    if (context.test && isUrl(source.address) && !found) {
      return change({}, () => undefined, {
        would: `Archive ${source.address} would be downloaded and extracted to ${folder}/`,
      });
    }
    return planExtraction(context, args, folder, source, last);
  },
});
