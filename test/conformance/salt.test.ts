import fs from 'node:fs';
import path from 'node:path';
import { conformance } from './play.ts';

for (const file of fs.readdirSync(path.join(import.meta.dirname, 'cases'))) conformance(path.basename(file, '.cases'));
