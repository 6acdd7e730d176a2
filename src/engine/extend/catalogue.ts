import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { describeError } from '../../base/diagnostics/format.ts';
import type { Catalogue, Context } from '../context/context.ts';
import type { Emit } from '../context/events.ts';
import { adaptFunction, adaptState } from './adapt.ts';
import { guardSync, type CodeOrigin } from './guard.ts';
import { exportsOf, type Exports } from './load.ts';
import type { ModuleFolder, TreeModule, TreeModules } from './modules.ts';
import { declarationsOf, type Declarations } from './python/declarations.ts';
import { pythonFunction } from './python/function.ts';
import type { Candidate } from './python/definition.ts';
import { pythonState } from './python/state.ts';

interface DefinitionKind<Definition> {
  readonly folder: ModuleFolder;
  readonly maker: string;
  readonly adapt: (exported: unknown, loading: CodeOrigin) => Definition | undefined;
  readonly adaptPython: (name: string, candidates: readonly Candidate[], builtIn?: Definition) => Definition;
}

/** A definition, or why the tree has none where one would expect it. */
type DefinitionLookup<Definition> = { readonly definition?: Definition; readonly why?: string };

const textOf = ({ file: { source } }: TreeModule): string => (source instanceof QctlError ? '' : source.text);

/** The built-in names with a tree's laid over them. A module is run only once one of its names is asked for. */
class TreeCatalogue<Definition> implements Catalogue<Definition> {
  readonly #answers = new Map<string, DefinitionLookup<Definition>>();
  readonly #loaded = new Map<TreeModule, Exports | string>();

  constructor(
    private readonly builtIn: Catalogue<Definition>,
    private readonly modules: readonly TreeModule[],
    private readonly python: readonly Declarations[],
    private readonly kind: DefinitionKind<Definition>,
    private readonly emit: Emit,
  ) {}

  get(name: string): Definition | undefined {
    return this.answer(name).definition;
  }

  whyMissing(name: string): string | undefined {
    return this.answer(name).why ?? this.builtIn.whyMissing?.(name);
  }

  names(wanted?: string): readonly string[] {
    const ofTypeScript = this.modules.flatMap(({ family, members }) => members.map((member) => `${family}.${member}`));
    const ofPython = this.python.flatMap(({ families, members }) =>
      families.flatMap((family) => Array.from(members.keys(), (member) => `${family}.${member}`)),
    );
    return [...new Set([...this.builtIn.names(wanted), ...ofTypeScript, ...ofPython])];
  }

  private answer(name: string): DefinitionLookup<Definition> {
    if (!this.#answers.has(name)) this.#answers.set(name, this.resolve(name));
    return this.#answers.get(name)!;
  }

  private resolve(name: string): DefinitionLookup<Definition> {
    const [, family = '', member = ''] = /^([^.]+)\.(.*)$/.exec(name) ?? [];
    const definition = this.builtIn.get(name);
    // Only a module that spells out a built-in name replaces it, so no other is run for it or can break it.
    const named = this.modules.filter((one) => one.family === family && (!definition || one.members.includes(member)));
    const own = named[0] && this.fromTypeScript(named[0], named.slice(1), member);
    if (own?.definition || own?.why) return own;
    const candidates = this.python.flatMap((module) => {
      const mayHave = module.members.has(member) || (module.isOpen && !definition && /^[^\W_]\w*$/.test(member));
      return mayHave && module.families.includes(family) ? [{ module, signature: module.members.get(member) }] : [];
    });
    return { definition: candidates[0] ? this.kind.adaptPython(name, candidates, definition) : definition };
  }

  private fromTypeScript(
    module: TreeModule,
    hidden: readonly TreeModule[],
    member: string,
  ): DefinitionLookup<Definition> {
    const loading = { file: module.file.served.source, emit: this.emit };
    if (!this.#loaded.has(module)) this.#loaded.set(module, this.load(module, hidden, loading));
    const exports = this.#loaded.get(module)!;
    if (typeof exports === 'string') return { why: exports };
    if (!Object.hasOwn(exports, member)) return {};
    try {
      const definition = guardSync(loading, () => this.kind.adapt(exports[member], loading));
      return definition
        ? { definition }
        : { why: `${loading.file}: '${member}' is not made with ${this.kind.maker}()` };
    } catch (error) {
      return { why: describeError(error) };
    }
  }

  /** The module's exports, or the text of its error. */
  private load(module: TreeModule, hidden: readonly TreeModule[], loading: CodeOrigin): Exports | string {
    for (const { file } of hidden.filter((other) => textOf(other) !== textOf(module))) {
      const message = `${file.served.source} is ignored: ${loading.file} has the same name, in an earlier environment`;
      this.emit({ type: 'warning', diagnostic: { message } });
    }
    try {
      return guardSync(loading, () => exportsOf(module.file));
    } catch (error) {
      return describeError(error);
    }
  }
}

type TreeCatalogues = Pick<Context, 'states' | 'functions'>;

export function withTreeModules(
  { states, functions }: TreeCatalogues,
  modules: TreeModules,
  emit: Emit,
): TreeCatalogues {
  const over = <Definition>(
    builtIn: Catalogue<Definition>,
    kind: DefinitionKind<Definition>,
  ): Catalogue<Definition> => {
    const python = modules.python.modules
      .filter(({ served }) => served.path.startsWith(kind.folder))
      .map(declarationsOf);
    return new TreeCatalogue(builtIn, modules[kind.folder], python, kind, emit);
  };
  return {
    states: over(states, { folder: '_states', maker: 'defineState', adapt: adaptState, adaptPython: pythonState }),
    functions: over(functions, {
      folder: '_modules',
      maker: 'defineFunction',
      adapt: adaptFunction,
      adaptPython: pythonFunction,
    }),
  };
}
