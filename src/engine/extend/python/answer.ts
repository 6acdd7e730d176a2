import { deepCopy, type Data } from '../../../base/python/data.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { sequenceItems } from '../../../base/python/iterate.ts';
import { repr } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import { sourceOf } from '../../../base/source.ts';
import { dumpYaml } from '../../../language/yaml/dump.ts';
import { loadYaml } from '../../../language/yaml/load.ts';
import { callFunction } from '../../context/call.ts';
import type { Context } from '../../context/context.ts';
import { loadGrains } from '../../context/late-grains.ts';
import { hostForTemplate } from '../../context/planning-host.ts';
import type { PythonQuestion } from '../../host/python.ts';
import { optsOf } from '../../sls/variables.ts';
import type { Exchange } from '../exchange.ts';
import { callState } from './call-state.ts';
import { placesOf } from './definition.ts';

// A qube may ask any of this. It is all answered from the worker's context, so with nothing that the worker lacks.

type Question<Type> = Extract<PythonQuestion, { type: Type }>;

function leavesOf(value: Value): Value[] {
  const members = value instanceof PyDict ? value.values() : sequenceItems(value);
  return members ? members.flatMap(leavesOf) : [value];
}

/** The entries that are asked for, and the secrets among them, of which Python tells when the code reads one. */
function entries({ what, keys: [key] }: Question<'read'>, context: Context, read: unknown[]): Data {
  const all = what === 'opts' ? optsOf(context) : context[what];
  if (what === 'opts' && key === undefined) all.delete('pillar');
  const isThere = key !== undefined && (typeof key !== 'object' || key === null) && all.has(key);
  const found = key === undefined ? deepCopy(all) : new PyDict(isThere ? [[key, all.get(key)!]] : []);
  // While the pillar is rendered, it is not yet known which values are secret.
  if (context.files === context.dom0?.pillarFiles) read.push(found);
  return [found, leavesOf(found).filter((leaf) => context.secrets.holds(leaf))];
}

/** What the call returns, and the arguments that it has changed in place. */
async function call(question: Question<'call'>, outer: Context): Promise<[Value, PyDict]> {
  const { kind, name, args, keywords } = question;
  // The code can ask for a dry run, and never call one off. It keeps its own, so the functions that it calls may write.
  const context = { ...outer, test: outer.test || question.test, host: hostForTemplate({ ...outer, test: false }) };
  if (kind === 'state') return [await callState(context, name, args, keywords), new PyDict()];
  const before = args.map((arg) => repr(arg));
  const value = await callFunction(context, { fn: name, args, keywords });
  return [value, new PyDict([...args.entries()].filter(([index, arg]) => repr(arg) !== before[index]))];
}

/** Answers one question of a tree's Python. What the code learns from it goes to `read`. */
export async function answer(question: PythonQuestion, exchange: Exchange, read: unknown[]): Promise<Data> {
  const { context } = exchange;
  switch (question.type) {
    case 'call': {
      exchange.made([question.args, question.keywords.values()]);
      const returned = await call(question, context);
      read.push(returned);
      return returned;
    }
    case 'find': {
      const catalogue = question.kind === 'state' ? context.states : context.functions;
      const definition = catalogue.get(question.name);
      const { paths, isBuiltIn } = placesOf(definition) ?? { paths: [], isBuiltIn: definition !== undefined };
      return [paths, isBuiltIn];
    }
    case 'names':
      return (question.kind === 'state' ? context.states : context.functions).names();
    case 'read':
      if (question.what === 'grains') await loadGrains(context, (name) => question.keys.every((key) => key === name));
      return entries(question, context, read);
    case 'load-yaml':
      try {
        return loadYaml(sourceOf(question.text, 'the YAML'));
      } catch (error) {
        throw context.secrets.conceal(question.text, error);
      }
    case 'dump-yaml':
      read.push(question.value);
      return dumpYaml(question.value, question);
  }
}
