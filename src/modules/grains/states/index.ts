export { absent } from './absent.ts';
export { exists } from './exists.ts';
export { append, listAbsent as list_absent, listPresent as list_present } from './lists.ts';
export { present } from './present.ts';
