import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { truthy } from '../../../base/python/compare.ts';
import { arg } from '../../../engine/context/arg.ts';
import { atName, defineState } from '../../../engine/context/define-state.ts';
import { loadGrainsNamed } from '../../../engine/context/late-grains.ts';
import { failed } from '../../../engine/context/plan.ts';
import type { Host } from '../../../engine/host/host.ts';
import { backupArg } from '../../../system/files/backup.ts';
import { absolutePath } from '../../../system/files/paths.ts';
import { memoryPayload, once, type Payload } from '../../../system/files/payload.ts';
import { attributesOf, modeArg, modeOrKeepArg, ownerArgs, resolveOwner } from '../../../system/files/permissions.ts';
import { planFile } from '../../../system/files/plan-file.ts';
import { signatureArgs } from '../../../system/files/signature.ts';
import { openSource, sourceArgs, withSignature } from '../../../system/files/source.ts';
import { isTemplated, templateArgs } from '../../../system/files/template.ts';
import { asReported, reportArgs } from './change-report.ts';
import { checkArgs, runCheckCommand } from './check-command.ts';
import { contentsArgs, givenContents, renderContents } from './contents.ts';
import { labelArgs, withLabels } from './labels.ts';
import { accumulatorVariable, templateVariables } from './template-variables.ts';
import { windowsArgs } from './windows-args.ts';

const managedArgs = {
  source: arg.value(
    'A salt://, http(s):// or file:// address or a path on the target. Of a list, the first that exists.',
  ),
  ...sourceArgs,
  ...signatureArgs,
  ...contentsArgs,
  ...templateArgs,
  ...ownerArgs,
  mode: modeOrKeepArg("The file's permissions; `keep` takes those of the source."),
  file_mode: arg.harmless('Salt ignores it too. The argument is called `mode`.'),
  makedirs: arg.flag('Make missing parent folders.'),
  dir_mode: modeArg('The permissions of the folders that `makedirs` makes. The default follows from `mode`.'),
  create: arg.flag('Make the file if it is missing.', true),
  replace: arg.flag('Replace the contents of a file that exists.', true),
  follow_symlinks: arg.flag('Write to where a link leads, rather than replace the link.', true),
  ...reportArgs,
  backup: backupArg,
  ...checkArgs,
  ...labelArgs,
  ...windowsArgs,
};

/** The template would be lost to its own output. */
async function refuseOwnTemplate(host: Host, address: string, name: string): Promise<void> {
  const source = address.replace(/^file:\/\//, '');
  if (!source.startsWith('/') || (await host.realpath(source)) !== (await host.realpath(name))) return;
  throw new QctlError('Source file cannot be the same as destination', { hint: 'Keep the template in another file.' });
}

export const managed = defineState({
  summary: 'Keep a file with the given contents, owner and mode.',
  details: 'The file is replaced in one step, and keeps its owner, mode and SELinux label unless others are given.',
  args: managedArgs,
  takesVariables: (low) => isTemplated(low) && truthy(low.get('source')),
  place: atName,
  async plan(args, context) {
    const { host } = context;
    const { source = null } = args;
    if (args.contents_grains) await loadGrainsNamed(context, ...args.contents_grains);
    const contents = givenContents(args, context);
    const [fromSource, keepMode] = [truthy(source), args.mode === 'keep'];
    if (contents !== undefined && (fromSource || keepMode)) {
      const other = fromSource ? 'source' : 'mode: keep';
      return failed(
        `'${other}' cannot be used in combination with 'contents', 'contents_pillar', or 'contents_grains'`,
      );
    }
    if (contents === undefined && Array.isArray(source) && !fromSource) return failed('The list of sources is empty');
    const name = await absolutePath(host, args.name);
    const permissions = { mode: args.mode === 'keep' ? undefined : args.mode, ...(await resolveOwner(context, args)) };

    const open = once(async (): Promise<Payload> => {
      if (contents !== undefined) {
        const bytes = await renderContents(contents, args, context, new Map(accumulatorVariable(context, name)));
        return withSignature(context, args, name, memoryPayload(host, name, bytes));
      }
      if (!args.template) return openSource(context, args);
      const file = await openSource(context, args, templateVariables(context, managedArgs, name, permissions));
      await refuseOwnTemplate(host, file.address, name);
      return file;
    });
    const hasContents = fromSource || contents !== undefined;
    const plan = await planFile(context, {
      options: args,
      name,
      permissions,
      fromSource,
      keepMode,
      open: hasContents ? open : undefined,
      vet: args.check_cmd && ((payload) => runCheckCommand(host, args, payload, attributesOf(permissions))),
    });
    return withLabels(host, name, args, hasContents ? await asReported(context, args, { name, open }, plan) : plan);
  },
});
