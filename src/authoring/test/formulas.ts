import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { Warn } from '../../dom0/settings/read-files.ts';
import type { FileServer } from '../../engine/fileserver/file-server.ts';
import { dottedName, listSls } from '../../engine/sls/names.ts';
import { listDotTops } from '../../engine/top/dot-tops.ts';
import { searchedEnvironments } from '../preview/named-sls.ts';
import { isStock } from '../preview/stock-formulas.ts';

export interface Formula {
  /** Dotted, as `provision` takes it. */
  readonly name: string;
  readonly saltenv: string;
  readonly hasTop: boolean;
  /** Qubes ships its top. */
  readonly isStock?: boolean;
  /** Its path in the roots. */
  readonly testFile?: string;
}

const TEST_FILE = /^([^.]+)[./]test\.yaml$/;
const NEAR_TEST_FILE = /^([^.]+)[./](test\.yml|tests\.ya?ml)$/;
/** A sandbox that was made inside a root holds a tree of its own. */
const SANDBOX_MARK = /^(.+\/)\.sandbox\/format\.json$/;

const dotted = (path: string): string => path.replaceAll('/', '.');
const nameOf = (written: string): string => dottedName(written.replace(/^\.\/|\/$/g, ''));

async function formulasIn(files: FileServer, settings: Settings, saltenv: string, warn: Warn): Promise<Formula[]> {
  const paths = (await files.list(saltenv, '')).files;
  const tops = (await listDotTops(files, settings, saltenv)).filter(({ path }) => /^[^.]+\.top$/.test(path));
  const withTop = new Set(tops.filter(({ path }) => path !== 'init.top').map(({ path }) => nameOf(path)));
  const stock = new Set<string>();
  for (const { path } of tops)
    if (isStock(settings, (await files.find(saltenv, path))?.source ?? '')) stock.add(nameOf(path));
  const names = new Set([...withTop, ...(await listSls({ files }, saltenv))]);
  // A test.yaml in a folder with no states, such as a formula's files, is something else.
  const withStates = new Set([...names].map((name) => name.replace(/\.[^.]*$/, '')));
  const testFiles = new Map<string, string>();
  for (const path of paths) {
    const [, stem, misnamed] = TEST_FILE.exec(path) ?? NEAR_TEST_FILE.exec(path) ?? [];
    const name = dotted(stem ?? '');
    if (!names.has(name) && !withStates.has(name) && (misnamed || !stem || path.endsWith('/test.yaml'))) continue;
    const location = { file: (await files.find(saltenv, path))?.source ?? path };
    if (misnamed) warn({ message: 'this file is not read', location, hint: `Change ${misnamed} to test.yaml.` });
    else if (testFiles.has(name)) {
      throw new QctlError(`${name} already has the test file ${testFiles.get(name)}`, { location, hint: 'Keep one.' });
    } else testFiles.set(name, path);
  }
  const sandboxes = paths.flatMap((path) => SANDBOX_MARK.exec(path)?.[1] ?? []).map(dotted);
  return [...new Set([...names, ...testFiles.keys()])]
    .filter((name) => !sandboxes.some((folder) => name.startsWith(folder)))
    .sort()
    .map((name) => ({
      name,
      saltenv,
      hasTop: withTop.has(name),
      isStock: name === 'topd' || stock.has(name),
      testFile: testFiles.get(name),
    }));
}

/** Everything that has a top file, an SLS or a test file. */
export class Formulas {
  private constructor(
    private readonly byName: ReadonlyMap<string, Formula>,
    private readonly roots: readonly string[],
  ) {}

  /** A name belongs to the first environment that has its top file, as in `provision`, or else to the first that has it. */
  static async read(files: FileServer, settings: Settings, warn: Warn): Promise<Formulas> {
    const byName = new Map<string, Formula>();
    const roots = new Set<string>();
    for (const saltenv of await searchedEnvironments({ settings, files })) {
      for (const root of (await files.describe(saltenv)).sources) roots.add(root);
      for (const formula of await formulasIn(files, settings, saltenv, warn)) {
        const earlier = byName.get(formula.name);
        if (!earlier || (formula.hasTop && !earlier.hasTop)) byName.set(formula.name, formula);
      }
    }
    return new Formulas(byName, [...roots]);
  }

  named(written: string): Formula {
    const formula = this.byName.get(nameOf(written));
    if (formula) return formula;
    const hint = didYouMean(nameOf(written), this.byName.keys()) ?? this.whereToLook();
    throw new QctlError(`there is no formula '${written}'`, { hint });
  }

  /** Those with a top file or a test file. The tops below a formula that has one are its parts, and are left out. */
  testable(): Formula[] {
    const isPart = (name: string): boolean =>
      [...name.matchAll(/\./g)].some(({ index }) => this.byName.get(name.slice(0, index))?.hasTop);
    const found = [...this.byName.values()].filter(
      ({ name, hasTop, isStock, testFile }) => testFile !== undefined || (hasTop && !isStock && !isPart(name)),
    );
    if (found.length > 0) return found;
    throw new QctlError('no formula has a top file or a test file, so nothing was tested', {
      hint: this.whereToLook(),
    });
  }

  private whereToLook(): string {
    return [
      `qctl looked for NAME/init.top and NAME/test.yaml in: ${this.roots.join(', ') || 'no root'}.`,
      'Give the folder that holds the formulas with --file-root.',
    ].join('\n');
  }
}
