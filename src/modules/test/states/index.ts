export { checkPillar as check_pillar } from './check-pillar.ts';
export { configurable as configurable_test_state } from './configurable.ts';
export { failWithChanges as fail_with_changes } from './fixed-results.ts';
export { failWithoutChanges as fail_without_changes } from './fixed-results.ts';
export { nop } from './fixed-results.ts';
export { succeedWithChanges as succeed_with_changes } from './fixed-results.ts';
export { succeedWithoutChanges as succeed_without_changes } from './fixed-results.ts';
export { showNotification as show_notification } from './show-notification.ts';
