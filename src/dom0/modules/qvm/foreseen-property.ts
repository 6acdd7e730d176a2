import { str } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import type { Property } from '../../../qubesd/properties.ts';
import { INHERITED } from './property-edits.ts';
import { TRUE } from './values.ts';

/** A property as a state would leave it. Where qubesd has not told its type, the value does. */
export function foreseenProperty(given: Value, type?: string): Property {
  const value = given === null || given === INHERITED ? '' : str(given);
  return {
    inherited: given === INHERITED,
    type: type ?? (/^\d+$/.test(value) ? 'int' : /^(True|False)$/.test(value) ? 'bool' : 'str'),
    value: type === 'bool' ? str(TRUE.test(value)) : value,
  };
}
