import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { entriesOf } from '../authoring/doc/declaration.ts';
import { referencePages } from '../authoring/doc/reference.ts';
import { builtInFunctions, builtInStates } from '../dom0/modules/catalogues.ts';

const FOLDER = 'docs/reference';

const pages = referencePages(entriesOf({ states: builtInStates, functions: builtInFunctions }));
rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(FOLDER, { recursive: true });
for (const [name, text] of pages) writeFileSync(`${FOLDER}/${name}`, text);
