import type { FunctionFamily } from '../../engine/context/define-function.ts';
import * as qvm from './qvm/functions/index.ts';
import * as top from './top/switch.ts';

export const dom0FunctionFamilies: Readonly<Record<string, FunctionFamily>> = { qvm, top };
