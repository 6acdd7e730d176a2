import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import type { Host } from '../../engine/host/host.ts';
import { parseMapping } from '../../language/yaml/settings-file.ts';
import { orNothing } from '../../system/probe.ts';
import { outputOf } from '../../system/tool.ts';
import type { FoundGrains } from './late.ts';

const ASK_PYTHON = `
import importlib.util, json, locale, sys, time
language, encoding = locale.getlocale()
grains = {
    "pythonpath": sys.path, "pythonexecutable": sys.executable, "pythonversion": list(sys.version_info),
    "locale_info": {"defaultlanguage": language, "defaultencoding": encoding,
                    "detectedencoding": sys.getfilesystemencoding(), "timezone": time.strftime("%Z")},
}
salt = importlib.util.find_spec("salt")
if salt and salt.submodule_search_locations:
    grains["saltpath"] = list(salt.submodule_search_locations)[0]
print(json.dumps(grains))
`;

/** Of the system's Python, which is the one that Salt would run in. `-I` keeps the current folder off its path. */
export async function python(host: Host): Promise<FoundGrains> {
  const exit = await orNothing(host.run(['/usr/bin/python3', '-I', '-c', ASK_PYTHON], { stdin: '' }));
  const grains = exit?.status === 0 ? parseMapping(exit.stdout, "Python's grains") : new PyDict();
  return Object.fromEntries([...grains].map(([name, value]) => [str(name), value]));
}

export async function systemd(host: Host): Promise<FoundGrains> {
  const [, version, features] =
    /^\S+ (\d+).*\n(.*)/.exec((await outputOf(host, ['systemctl', '--version'])) ?? '') ?? [];
  return { systemd: version === undefined ? undefined : { version, features } };
}

export async function selinux(host: Host): Promise<FoundGrains> {
  const enforced = (await outputOf(host, ['getenforce']))?.trim();
  return { selinux: enforced === undefined ? undefined : { enabled: enforced !== 'Disabled', enforced } };
}
