import { repr } from '../../base/python/repr.ts';
import type { ArgShape } from '../../engine/context/arg.ts';
import type { Context } from '../../engine/context/context.ts';

export interface ArgumentEntry {
  readonly name: string;
  /** Its type, whether it is required, its default and its other names. */
  readonly facts: string;
  readonly doc: string;
}

/** What the documentation says of a state or a function. All of it comes from its declaration. */
export interface DocEntry {
  readonly kind: 'state' | 'function';
  readonly name: string;
  readonly summary: string;
  readonly details: readonly string[];
  readonly args: readonly ArgumentEntry[];
}

export function argumentEntries(shape: ArgShape): ArgumentEntry[] {
  return Object.entries(shape).map(([name, { facts }]) => {
    const fallback = facts.default === undefined ? '[]' : repr(facts.default);
    const words = [
      facts.type,
      ...(facts.required ? ['required'] : []),
      ...(fallback === '[]' ? [] : [`default \`${fallback}\``]),
      ...(facts.aliases?.length ? [`also ${facts.aliases.map((alias) => `\`${alias}\``).join(', ')}`] : []),
    ];
    return { name, facts: words.join('; '), doc: facts.doc };
  });
}

const others = (name: string, doc: string | undefined): ArgumentEntry[] => (doc ? [{ name, facts: 'any', doc }] : []);

/** Every state, then every function, each by name. */
export function entriesOf({ states, functions }: Pick<Context, 'states' | 'functions'>): DocEntry[] {
  const ofStates = states
    .names()
    .toSorted()
    .flatMap((name): DocEntry[] => {
      const state = states.get(name);
      if (!state) return [];
      const details = [state.details ?? [], state.dom0Only ? 'It runs only in dom0.' : []].flat();
      const args = [...argumentEntries(state.args), ...others('other keys', state.otherArgs)];
      return [{ kind: 'state', name, summary: state.summary, details, args }];
    });
  const ofFunctions = functions
    .names()
    .toSorted()
    .flatMap((name): DocEntry[] => {
      const fn = functions.get(name);
      if (!fn) return [];
      const args = [...argumentEntries(fn.args), ...others('*args', fn.rest), ...others('**kwargs', fn.keywords)];
      return [{ kind: 'function', name, summary: fn.summary, details: fn.details ? [fn.details] : [], args }];
    });
  return [...ofStates, ...ofFunctions];
}

export const familyOf = ({ name }: DocEntry): string => name.slice(0, name.indexOf('.'));
