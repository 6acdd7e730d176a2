import { sourceOf } from '../../base/source.ts';
import type { Context } from '../../engine/context/context.ts';
import { applyTemplate } from '../../system/files/template.ts';

/** The command and its folder, rendered if `template` asks for it. */
export async function renderCommand(
  context: Context,
  command: string,
  { template, cwd }: { readonly template?: string; readonly cwd?: string },
): Promise<{ command: string; cwd: string | undefined }> {
  if (!template) return { command, cwd };
  const render = (text: string, what: string): Promise<string> =>
    applyTemplate(context, sourceOf(text, what), { template });
  return { command: await render(command, 'the command'), cwd: cwd && (await render(cwd, 'cwd')) };
}
