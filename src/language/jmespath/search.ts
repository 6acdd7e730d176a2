import { compile } from '@jmespath-community/jmespath';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { order } from '../../base/python/compare.ts';
import { toValue } from '../../base/python/data.ts';
import { PyDict } from '../../base/python/dict.ts';
import { repr } from '../../base/python/repr.ts';
import { sliceOf } from '../../base/python/subscript.ts';
import type { Value } from '../../base/python/value.ts';
import { callFunction, isTrue, kindOf, ExpressionReference, same } from './functions.ts';

type JmespathQuery = ReturnType<typeof compile>;

function compare(how: string, a: Value, b: Value): Value {
  if (how === 'EQ' || how === 'NE') return same(a, b) === (how === 'EQ');
  if (kindOf(a) !== kindOf(b) || !['number', 'string'].includes(kindOf(a))) return null;
  const sign = order(a, b);
  return sign === 0 ? how.endsWith('E') : how.startsWith(sign < 0 ? 'L' : 'G');
}

const onList = (value: Value, read: (list: Value[]) => Value): Value => (Array.isArray(value) ? read(value) : null);

const project = (items: Value, each: JmespathQuery): Value =>
  onList(items, (list) => list.map((item) => evaluate(each, item)).filter((item) => item !== null));

/** The library's own evaluator takes JSON, which has no `2.0`, no big ints, and sorts keys that look like numbers. */
function evaluate(node: JmespathQuery, value: Value): Value {
  const of = (child: JmespathQuery): Value => evaluate(child, value);
  switch (node.type) {
    case 'Current':
    case 'Identity':
      return value;
    case 'Literal':
      return toValue(node.value);
    case 'Field':
      return value instanceof PyDict ? (value.get(node.name) ?? null) : null;
    case 'Index':
      return onList(value, (list) => list.at(node.value) ?? null);
    case 'Slice':
      return onList(value, (list) => sliceOf(list, ...[node.start, node.stop, node.step].map((at) => at ?? undefined)));
    case 'Flatten':
      return onList(of(node.child), (list) => list.flat());
    case 'Subexpression':
    case 'IndexExpression':
    case 'Pipe':
      return evaluate(node.right, of(node.left));
    case 'Projection':
      return project(of(node.left), node.right);
    case 'ValueProjection': {
      const dict = of(node.left);
      return dict instanceof PyDict ? project(dict.values(), node.right) : null;
    }
    case 'FilterProjection': {
      const passes = (item: Value): boolean => isTrue(evaluate(node.condition, item));
      return onList(of(node.left), (list) => project(list.filter(passes), node.right));
    }
    case 'MultiSelectList':
      return value === null ? null : node.children.map(of);
    case 'MultiSelectHash':
      return value === null ? null : new PyDict(node.children.map((pair) => [pair.name, of(pair.value)]));
    case 'Comparator':
      return compare(node.name, of(node.left), of(node.right));
    case 'NotExpression':
      return !isTrue(of(node.child));
    case 'AndExpression':
    case 'OrExpression': {
      const first = of(node.left);
      return isTrue(first) === (node.type === 'OrExpression') ? first : of(node.right);
    }
    case 'ExpressionReference':
      return new ExpressionReference((item) => evaluate(node.child, item));
    case 'Function':
      return callFunction(node.name, node.children.map(of));
    default:
      throw new QctlError("Salt's JMESPath has no arithmetic, variables, '$' or '?:'", {
        hint: 'Put a key that holds such a character in double quotes.',
      });
  }
}

function parse(query: string): JmespathQuery {
  try {
    return compile(query, { enable_legacy_literals: true });
  } catch (error) {
    throw new QctlError(`bad JMESPath query ${repr(query)}: ${(error as Error).message}`);
  }
}

/** Answers a JMESPath query, as Salt's `json_query` does. */
export const search = (query: string, data: Value): Value => evaluate(parse(query), data);
