import type { PyDict } from '../../../base/python/dict.ts';
import { str } from '../../../base/python/repr.ts';
import { arg } from '../../../engine/context/arg.ts';
import { change, unchanged, type Outcome, type Plan } from '../../../engine/context/plan.ts';
import type { Host } from '../../../engine/host/host.ts';
import { absolutePath, requireParent } from '../../../system/files/paths.ts';
import { writing } from '../../../system/files/plan-edit.ts';
import { readTextFile } from '../../../system/files/text-file.ts';
import { IniFile } from './ini-file.ts';

export const separatorArg = arg.string('What stands between a key and its value.').default('=');

/** `edit` changes the parsed file and says what it changed. The file is written only if that is something. */
export async function planIni(
  host: Host,
  args: { name: string; separator: string; no_spaces?: boolean },
  edit: (ini: IniFile) => PyDict,
): Promise<Plan> {
  const file = await readTextFile(host, await absolutePath(host, args.name));
  const ini = new IniFile(file.text, args.separator, args.no_spaces);
  const changes = edit(ini);
  if (changes.size === 0) return unchanged('No anomaly detected');
  const apply = async (): Promise<Outcome> => {
    if (!file.found) await requireParent(host, file.path, false);
    await file.save(ini.toString());
    return { changes };
  };
  const plan = change({}, apply, {
    would: `Changes would be made to: ${changes.keys().map(str).join(', ')}`,
    done: 'Changes take effect',
  });
  return writing(plan, file, () => ini.toString());
}
