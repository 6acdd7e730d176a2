import type { StateFamily } from '../../engine/context/define-state.ts';
import * as qvm from './qvm/states/index.ts';

export const dom0StateFamilies: Readonly<Record<string, StateFamily>> = { qvm };
