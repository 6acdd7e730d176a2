import type { StateFamily } from '../context/define-state.ts';
import * as qvm from '../states/qvm/index.ts';

export const dom0StateFamilies: Readonly<Record<string, StateFamily>> = { qvm };
