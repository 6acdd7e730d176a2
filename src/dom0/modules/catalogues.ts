import { catalogueOf } from '../../minion/catalogue.ts';
import { functionFamilies } from '../../modules/function-families.ts';
import { stateFamilies } from '../../modules/state-families.ts';
import { dom0FunctionFamilies } from './function-families.ts';
import { dom0StateFamilies } from './state-families.ts';

export const builtInStates = catalogueOf(stateFamilies, dom0StateFamilies);
export const builtInFunctions = catalogueOf(functionFamilies, dom0FunctionFamilies);
