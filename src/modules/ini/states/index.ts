export { optionsAbsent as options_absent } from './options-absent.ts';
export { optionsPresent as options_present } from './options-present.ts';
export { sectionsAbsent as sections_absent } from './sections-absent.ts';
export { sectionsPresent as sections_present } from './sections-present.ts';
