export { compound, filterBy as filter_by, glob, grain, grainPcre as grain_pcre, ipcidr, list } from './targets.ts';
export { pcre, pillar, pillarPcre as pillar_pcre, searchBy as search_by } from './targets.ts';
export { ifElse as ifelse } from './targets.ts';
