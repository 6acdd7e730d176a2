// `npm run test:quick`. One process loads the source once, where `npm test` does so for each file.
import fs from 'node:fs';
import path from 'node:path';

/** The marks of a test that starts qctl, a sandbox, a server or other programs, or that tries many inputs. */
const SLOW = [
  /support\/(sandbox|agent|terminal|needs|python)/,
  /execa|child_process|startProgram|node:http|fast-check/,
  /\b(qctl|run|json|conformance)\(/,
];

const names = fs.readdirSync(import.meta.dirname, { recursive: true }).filter((name) => name.endsWith('.test.ts'));
for (const name of names.sort()) {
  const file = path.join(import.meta.dirname, name);
  const text = fs.readFileSync(file, 'utf8');
  if (!SLOW.some((mark) => mark.test(text))) await import(file);
}
