import { isUtf8 } from 'node:buffer';
import type { Data } from '../../../base/python/data.ts';
import type { FunctionContext } from '../../../engine/context/define-function.ts';
import { writeConfig } from '../../../system/config-file.ts';
import type { GpgResult } from '../keyring.ts';

/** Salt's answer for a call that failed. The command fails too. */
export function refusal({ setExitCode }: FunctionContext, message: string | readonly string[]): Data {
  setExitCode(1);
  return { res: false, message };
}

export const textOrBytes = (bytes: Buffer): string | Buffer => (isUtf8(bytes) ? bytes.toString() : bytes);

/** What gpg made, in a file or in the answer. A new file for what is `secret` is its owner's alone. */
export async function deliver(
  context: FunctionContext,
  { ok, stdout, said }: GpgResult,
  { output, bare, secret }: { output?: string; bare: boolean; secret?: boolean },
): Promise<Data> {
  if (!ok) {
    context.setExitCode(1);
    return bare ? false : { res: false, comment: said };
  }
  const made = textOrBytes(stdout);
  if (secret && !context.fromCommandLine) context.secrets.add(made);
  if (output) await writeConfig(context.host, output, stdout, { mode: secret ? 0o600 : 0o644 });
  return bare ? made : { res: true, comment: output ? `The data has been written to ${output}` : made };
}
