import { typeName } from '../../../base/python/repr.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { failed, unchanged } from '../../../engine/context/plan.ts';
import { traverse } from '../../../language/traverse.ts';
import { reportWatches } from './pretend.ts';

/** The Python types that pass each check. As in Python, True is a whole number too. */
const TYPES = {
  present: undefined,
  boolean: ['bool'],
  integer: ['int', 'bool'],
  string: ['str'],
  listing: ['list'],
  dictionary: ['dict'],
};

export const checkPillar = defineState({
  summary: 'Fail unless the pillar has these keys, with values of these types.',
  args: {
    present: arg.strings('Keys that must have a value.'),
    boolean: arg.strings('Keys that must be True or False.'),
    integer: arg.strings('Keys that must be whole numbers.'),
    string: arg.strings('Keys that must be strings.'),
    listing: arg.strings('Keys that must be lists.'),
    dictionary: arg.strings('Keys that must be mappings.'),
    verbose: arg.flag('Also list the keys that passed.'),
  },
  plan(args, { pillar }) {
    const problems: string[] = [];
    const passed: string[] = [];
    for (const [check, types] of Object.entries(TYPES)) {
      for (const key of args[check as keyof typeof TYPES] ?? []) {
        const value = traverse(pillar, key) ?? null;
        if (value === null) problems.push(`Pillar key "${key}" is missing.`);
        else if (types?.includes(typeName(value)) === false) problems.push(`Pillar key "${key}" is not ${types[0]}.`);
        else passed.push(`- ${key}`);
      }
    }
    if (problems.length + passed.length === 0) return failed('test.check_pillar was given no key to check');
    const listed = args.verbose && passed.length > 0 ? ['These keys passed the check:', ...passed] : [];
    return (problems.length > 0 ? failed : unchanged)([...problems, ...listed].join('\n'));
  },
  onWatch: reportWatches,
});
