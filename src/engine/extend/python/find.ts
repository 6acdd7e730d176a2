import type { FileServer } from '../../fileserver/file-server.ts';
import { fetchCode, type CodeFile } from '../files.ts';
import { listEverywhere, type ListedFile } from '../list.ts';

/** The Python that Qubes ships. What it does is built in. */
const SHIPPED_BY_QUBES =
  /^_(states\/ext_state_qvm|modules\/(module_utils|topd|ext_module_qvm|qubes_dom0_update)|grains\/(boot_mode|pci_devs|redefined_dom0_grains|whonix)|utils\/(qubes_utils|toputils))\.py$/;
/** Anyone might use these names, so they are Qubes' only in an environment that has some of the above. */
const SHIPPED_BESIDE =
  /^_(states\/(debug|status)|modules\/(debug|qubes|localemod)|utils\/(nulltype|fileinfo|matcher|pathinfo|pathutils))\.py$/;

const MODULE = /^_\w+\/([^_./][^./]*)(?:\/__init__)?\.py$/;

/** Such as `mail` for `_states/mail.py` and `_states/mail/__init__.py`. Nothing for a file that modules only import. */
export const moduleName = (path: string): string | undefined => MODULE.exec(path)?.[1];

/** A tree's own Python. None of it has been run. */
export interface TreePython {
  /** Those of `_modules` and `_states`, whose texts say which names there are. */
  readonly modules: readonly CodeFile[];
  /** The paths of the modules in `_grains`. */
  readonly grains: readonly string[];
  /** Every file that a module may import too, `_utils` included. */
  readonly fetchAll: () => Promise<readonly CodeFile[]>;
}

/** Of two files with one path, that of the earlier environment counts. */
function ownFiles(listed: readonly ListedFile[]): ListedFile[] {
  const ofQubes = new Set(listed.filter(({ path }) => SHIPPED_BY_QUBES.test(path)).map(({ saltenv }) => saltenv));
  const own = new Map<string, ListedFile>();
  for (const { saltenv, path } of listed) {
    const isShipped = SHIPPED_BY_QUBES.test(path) || (ofQubes.has(saltenv) && SHIPPED_BESIDE.test(path));
    if (path.endsWith('.py') && !isShipped && !own.has(path)) own.set(path, { saltenv, path });
  }
  return [...own.values()];
}

export async function findPython(files: FileServer, listed: readonly ListedFile[]): Promise<TreePython> {
  async function fetch(wanted: readonly ListedFile[]): Promise<CodeFile[]> {
    const served = await Promise.all(wanted.map(({ saltenv, path }) => files.find(saltenv, path)));
    return Promise.all(served.flatMap((file) => (file ? [fetchCode(files, file)] : [])));
  }
  const named = ownFiles(listed).filter(({ path }) => moduleName(path));
  const grains = named.map(({ path }) => path).filter((path) => path.startsWith('_grains/'));
  const modules = await fetch(named.filter(({ path }) => !grains.includes(path)));

  async function fetchAll(): Promise<CodeFile[]> {
    const every = ownFiles([...listed, ...(await listEverywhere(files, '_utils'))]);
    const fetched = new Set(modules.map(({ served }) => served.path));
    return [...modules, ...(await fetch(every.filter(({ path }) => !fetched.has(path))))];
  }
  let all: Promise<CodeFile[]> | undefined;
  return { modules, grains, fetchAll: () => (all ??= fetchAll()) };
}
