import { defineState } from '../../../engine/context/define-state.ts';
import { pretendingState } from './pretend.ts';

export const succeedWithoutChanges = pretendingState('Succeed, and report no change.', {
  succeeds: true,
  changes: false,
});
export const succeedWithChanges = pretendingState('Succeed, and report a change.', { succeeds: true, changes: true });
export const failWithoutChanges = pretendingState('Fail, and report no change.', { succeeds: false, changes: false });
export const failWithChanges = pretendingState('Fail, and report a change.', { succeeds: false, changes: true });

export const nop = defineState({
  ...succeedWithoutChanges,
  summary: 'Do nothing. It serves as a point for requisites, or holds arguments for `use`.',
  otherArgs: 'Any argument is accepted, for other states to `use`.',
});
