import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import { atName, defineState, type StateContext } from '../../../engine/context/define-state.ts';
import { carryOut, change, failed, type Outcome, type Plan } from '../../../engine/context/plan.ts';
import type { Host } from '../../../engine/host/host.ts';
import { withoutLastSlash } from '../../../engine/host/path.ts';
import { backupArg } from '../../../system/files/backup.ts';
import { absolutePath, isFolder, makeFolders } from '../../../system/files/paths.ts';
import {
  attributesOf,
  modeArg,
  modeOrKeepArg,
  ownerArgs,
  resolveFullOwner,
  resolveOwner,
  type Permissions,
} from '../../../system/files/permissions.ts';
import { showChangesArg } from '../../../system/files/plan-edit.ts';
import { planFile } from '../../../system/files/plan-file.ts';
import {
  correctFolder,
  folderComments,
  newFolderChanges,
  pendingAdjustments,
  planAdjustments,
} from '../../../system/files/plan-folder.ts';
import { openServed, sourceArgs } from '../../../system/files/source.ts';
import { isTemplated, templateArgs } from '../../../system/files/template.ts';
import { overlap } from '../../../system/overlap.ts';
import { planLink } from '../plan-link.ts';
import { findStrays, NO_STRAYS } from './clean.ts';
import { combine, contained, type PathResult } from './combine-plans.ts';
import { pathsOf, readSourceTree, sourceTreeArgs, type SourceTree } from './source-tree.ts';
import { templateVariables } from './template-variables.ts';
import { windowsArgs } from './windows-args.ts';

const recurseArgs = {
  ...sourceTreeArgs,
  ...templateArgs,
  ...ownerArgs,
  dir_mode: modeArg('The permissions of the folders.'),
  file_mode: modeOrKeepArg('The permissions of the files; `keep` takes those of each source.'),
  sym_mode: modeArg('The permissions of folders that are made only to hold a link.'),
  mode: arg.value('Not allowed: use `file_mode` and `dir_mode`.'),
  clean: arg.flag('Remove everything that is neither in the source nor managed by a required file state.'),
  force_symlinks: arg.flag('Remove a file or a folder that is where a link should be.'),
  replace: arg.flag('Replace the contents of files that exist.', true),
  create: arg.flag('Make files that are missing.', true),
  follow_symlinks: arg.flag('Write to where a link on the target leads, rather than replace the link.', true),
  makedirs: arg.flag('Has no effect: missing folders are always made.'),
  show_changes: showChangesArg,
  backup: backupArg,
  keep_source: sourceArgs.keep_source,
  ...windowsArgs,
};

type RecurseArgs = ArgValues<typeof recurseArgs>;

/** For `clean`, where a file is in the place of a folder or the other way round. */
function planReplacement(host: Host, name: string, planAnew: () => Promise<Plan>): Plan {
  const apply = async (): Promise<Outcome> => {
    await host.remove(name);
    return carryOut(await planAnew());
  };
  return change({}, apply, { would: `Replacing ${name}, which is of the wrong type` });
}

async function planSubfolder(host: Host, name: string, wanted: Permissions, clean: boolean): Promise<Plan> {
  const found = await host.stat(name);
  const made = newFolderChanges(name);
  if (!found) {
    const plan = change(made, () => makeFolders(host, name, attributesOf(wanted)), folderComments(name, made));
    return { ...plan, files: [{ path: name, action: 'create' }] };
  }
  if (found.kind === 'directory' || (await isFolder(host, name))) {
    return planAdjustments(name, pendingAdjustments(host, [{ name, file: name, found, wanted }]));
  }
  if (clean) return planReplacement(host, name, () => planSubfolder(host, name, wanted, false));
  return failed(`Specified location ${name} exists and is a file`);
}

async function planCopy(
  context: StateContext,
  args: RecurseArgs,
  owner: Permissions,
  saltenv: string,
  file: SourceTree['files'][number],
): Promise<Plan> {
  const { name } = file;
  const permissions = { ...owner, mode: args.file_mode === 'keep' ? undefined : args.file_mode };
  const variables = args.template ? templateVariables(context, recurseArgs, name, permissions) : undefined;
  const plan = (): Promise<Plan> =>
    planFile(context, {
      options: { ...args, makedirs: true },
      name,
      permissions,
      fromSource: true,
      keepMode: args.file_mode === 'keep',
      open: () => openServed(context, saltenv, file.path, args, variables),
    });
  return args.clean && args.replace && (await isFolder(context.host, name))
    ? planReplacement(context.host, name, plan)
    : plan();
}

function planEach<Item extends { name: string }>(
  items: readonly Item[],
  plan: (item: Item) => Promise<Plan>,
): Promise<PathResult<Plan>[]> {
  return overlap(items, async (item) => [item.name, await contained(() => plan(item))]);
}

async function applyPart([name, plan]: PathResult<Plan>): Promise<PathResult<Outcome>> {
  const outcome = await contained(() => carryOut(plan));
  return [name, outcome.failed ? outcome : { changes: outcome.changes }];
}

export const recurse = defineState({
  summary: 'Copy a folder of the roots, with all that it holds.',
  args: recurseArgs,
  takesVariables: isTemplated,
  place: atName,
  async plan(args, context) {
    const { host } = context;
    if (args.mode !== undefined)
      return failed("'mode' is not allowed in 'file.recurse'. Please use 'file_mode' and 'dir_mode'.");
    const top = withoutLastSlash(await absolutePath(host, args.name));
    const [owner, tree, found] = await Promise.all([
      resolveOwner(context, args),
      readSourceTree(context, top, args),
      host.stat(top, { follow: true }),
    ]);
    if (found && found.kind !== 'directory') return failed(`The path ${top} exists and is not a directory`);
    const forFolders = { ...owner, mode: args.dir_mode };
    const link = {
      owner: tree.links.length > 0 ? await resolveFullOwner(context, args) : owner,
      force: args.force_symlinks,
      makedirs: true,
      mode: args.sym_mode,
    };

    const [folders, links, files, strays] = await Promise.all([
      planEach(
        tree.folders.map((name) => ({ name })),
        ({ name }) => planSubfolder(host, name, forFolders, args.clean),
      ),
      planEach(tree.links, async (one) => planLink(host, { ...one, ...link }, await host.stat(one.name))),
      planEach(tree.files, (file) => planCopy(context, args, owner, tree.saltenv, file)),
      args.clean && found ? findStrays(context, top, args.exclude_pat, pathsOf(tree)) : NO_STRAYS,
    ]);
    const parts = [...folders, ...links, ...files];
    const removals: PathResult<Outcome> = ['removed', { comment: strays.all.join('\n') }];
    const pending = parts.filter(([, plan]) => plan.kind !== 'unchanged');
    const dry = await Promise.all(pending.map(async ([name, plan]) => [name, await carryOut(plan, true)] as const));
    const foreseen = combine([...dry, removals]);
    const hasWork = !found || strays.all.length > 0 || parts.some(([, plan]) => plan.kind === 'change');
    if (foreseen.failed && (context.test || !hasWork)) return failed(foreseen.comment, foreseen.changes);
    if (!hasWork) return correctFolder(top);

    const apply = async (): Promise<Outcome> => {
      await makeFolders(host, top, attributesOf(forFolders));
      const done: PathResult<Outcome>[] = [];
      // Salt does not report making the top folder.
      for (const folder of folders) if (found || folder[0] !== top) done.push(await applyPart(folder));
      const outcome = combine([...done, ...(await overlap([...links, ...files], applyPart))]);
      await overlap(strays.topmost, (stray) => host.remove(stray));
      if (strays.topmost.length > 0) outcome.changes.set('removed', [...strays.topmost]);
      return { ...outcome, comment: outcome.comment || `Recursively updated ${top}` };
    };
    const would = foreseen.comment || `The directory ${top} is set to be created`;
    const written = parts.flatMap(
      ([path, plan]) => plan.files ?? (plan.kind === 'change' ? [{ path, action: 'change' } as const] : []),
    );
    const removed = strays.topmost.map((path) => ({ path, action: 'remove' }) as const);
    return { ...change(foreseen.changes, apply, { would }), files: [...written, ...removed] };
  },
});
