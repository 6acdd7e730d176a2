import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';

export const update = defineFunction({
  effect: 'reads',
  summary: 'Check that every git remote can be read. Nothing is fetched: each run reads the repositories themselves.',
  args: { backend: arg.strings('Has no effect: every backend is checked.') },
  async run(_args, { files }) {
    await files.update?.();
    return true;
  },
});
