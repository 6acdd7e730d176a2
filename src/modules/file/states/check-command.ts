import path from 'node:path';
import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { shellSplit } from '../../../base/python/shlex.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import type { Attributes, Host } from '../../../engine/host/host.ts';
import type { Payload } from '../../../system/files/payload.ts';

export const checkArgs = {
  check_cmd: arg.strings('A command that gets the path of a copy of the new file. The file lands only if it succeeds.'),
  tmp_dir: arg.string('The folder for that copy.'),
  tmp_ext: arg.string("The end of that copy's name, such as `.conf`.").default(''),
};

export class CheckError extends QctlError {}

/** Throws unless `check_cmd` accepts the new contents. */
export async function runCheckCommand(
  host: Host,
  { check_cmd = [], tmp_dir, tmp_ext }: ArgValues<typeof checkArgs>,
  payload: Payload,
  attributes: Attributes,
): Promise<void> {
  const folder = await host.temporaryFolder({ onDisk: true, forState: true });
  const copy = path.join(tmp_dir || folder, `check-${path.basename(folder)}${tmp_ext}`);
  await host.write(copy, await payload.content(), attributes);
  try {
    for (const command of check_cmd) {
      const { status, stdout, stderr } = await host.run([...shellSplit(command), copy]);
      const said = [stdout, stderr].map((output) => output.toString().trimEnd()).filter(Boolean);
      if (status !== 0) throw new CheckError(['check_cmd execution failed', ...said].join('\n'));
    }
  } finally {
    await host.remove(copy);
  }
}
