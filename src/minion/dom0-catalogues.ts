import { functionFamilies } from '../functions/families.ts';
import { stateFamilies } from '../states/families.ts';
import { catalogueOf } from './catalogue.ts';
import { dom0FunctionFamilies } from './dom0-function-families.ts';
import { dom0StateFamilies } from './dom0-state-families.ts';

export const builtInStates = catalogueOf(stateFamilies, dom0StateFamilies);
export const builtInFunctions = catalogueOf(functionFamilies, dom0FunctionFamilies);
