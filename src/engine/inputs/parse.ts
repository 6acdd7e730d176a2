import { withoutExcerpt, type Diagnostic, type SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { truthy } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import { repr, str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import type { Source } from '../../base/source.ts';
import { loadYaml } from '../../language/yaml/load.ts';
import { describeValue, hasType, INPUT_TYPES, itemTypeOf, misfit, typeInWords, type Input } from './input.ts';

/** An entry with errors is still among the inputs, so that its secret is masked. */
export interface InputsFile {
  readonly inputs: readonly Input[];
  readonly errors: readonly Diagnostic[];
}

const FIELD_TYPES = new Map([
  ['type', 'string'],
  ['description', 'string'],
  ['default', 'any'],
  ['required', 'boolean'],
  ['secret', 'boolean'],
  ['choices', 'list'],
]);

const SHAPE =
  "Each entry is a pillar key such as 'mail:port', with 'type: integer' below it: see docs/inputs.md.\n" +
  'If this file serves another purpose, give it another name.';

type Complain = (field: Value, problem: string, hint?: string) => void;

function checkFields(fields: PyDict, complain: Complain): void {
  const names = [...FIELD_TYPES.keys()];
  for (const [field, value] of fields) {
    const type = FIELD_TYPES.get(str(field));
    const hint = (): string => didYouMean(str(field), names) ?? `The fields are ${names.join(', ')}.`;
    if (!type) complain(field, `has an unknown field ${repr(field)}`, hint());
    else if (!hasType(value, type))
      complain(field, `needs ${typeInWords(type)} as '${str(field)}', not ${describeValue(value, true)}`);
  }
}

function checkMeaning(input: Input, complain: Complain): void {
  const { type, choices, secret } = input;
  if (!INPUT_TYPES.includes(type)) {
    const hint = didYouMean(type, INPUT_TYPES) ?? `The types are: ${INPUT_TYPES.join(', ')}.`;
    return complain('type', type ? `has an unknown type '${type}'` : 'has no type', hint);
  }
  if (choices?.length === 0) return complain('choices', 'has an empty list of choices', 'Add some, or leave it out.');
  const ofChoice = { type: itemTypeOf(type) ?? (type === 'list' ? 'any' : type), choices: undefined, secret };
  const badChoice = choices?.map((choice) => misfit(ofChoice, choice)).find(Boolean);
  if (badChoice) return complain('choices', `has a choice that ${badChoice}`);
  if (input.default === undefined) return;
  if (input.required) return complain('required', 'is required, yet has a default', 'Leave one of the two out.');
  const badDefault = misfit(input, input.default);
  if (badDefault) complain('default', `has a default that ${badDefault}`);
}

function readInput(
  key: string,
  fields: PyDict,
  place: SourceLocation,
  errors: Diagnostic[],
  isNamedSecret: boolean,
): Input {
  const [description, choices] = [fields.get('description'), fields.get('choices')];
  const secret = truthy(fields.get('secret') ?? false) || (isNamedSecret && fields.get('type') !== 'boolean');
  // The line may hold the secret's default.
  const shown = (location: SourceLocation): SourceLocation => (secret ? withoutExcerpt(location) : location);
  const input: Input = {
    key,
    type: str(fields.get('type') ?? ''),
    description: typeof description === 'string' ? description.trim() : undefined,
    default: fields.get('default') ?? undefined,
    choices: Array.isArray(choices) ? choices : undefined,
    required: fields.get('required') === true,
    secret,
    location: shown(place),
  };
  const complain: Complain = (field, problem, hint) =>
    errors.push({ message: `the input '${key}' ${problem}`, location: shown(fields.originOf(field) ?? place), hint });
  const before = errors.length;
  checkFields(fields, complain);
  if (errors.length === before) checkMeaning(input, complain);
  return input;
}

/** Reads an inputs file. It is plain YAML, not a template, so that dom0 and a worker read the same from it. */
export function parseInputs(source: Source, isSecretKey: (key: string) => boolean): InputsFile {
  const data = loadYaml(source) ?? new PyDict();
  if (!(data instanceof PyDict)) {
    const message = `an inputs file must be a mapping, not ${describeValue(data, true)}`;
    return { inputs: [], errors: [{ message, location: source.locate(0), hint: SHAPE }] };
  }
  const inputs: Input[] = [];
  const errors: Diagnostic[] = [];
  for (const [key, fields] of data) {
    const location = data.originOf(key) ?? source.locate(0);
    if (typeof key !== 'string' || key.split(':').includes('')) {
      errors.push({ message: `${repr(key)} is not a pillar key`, location, hint: SHAPE });
    } else if (fields instanceof PyDict)
      inputs.push(readInput(key, fields, location, errors, key.split(':').some(isSecretKey)));
    else errors.push({ message: `the input '${key}' must be a mapping of fields`, location, hint: SHAPE });
  }
  return { inputs, errors };
}
