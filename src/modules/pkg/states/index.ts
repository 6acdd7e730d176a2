export { downloaded } from './downloaded.ts';
export { held, unheld } from './held.ts';
export { installed } from './installed.ts';
export { latest } from './latest.ts';
export { purged, removed } from './removed.ts';
export { uptodate } from './uptodate.ts';
