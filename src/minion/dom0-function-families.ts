import type { FunctionFamily } from '../context/define-function.ts';
import * as qvm from '../functions/qvm/index.ts';
import * as top from '../functions/top/switch.ts';

export const dom0FunctionFamilies: Readonly<Record<string, FunctionFamily>> = { qvm, top };
