import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

function noticeOf(folder: string): string {
  const manifest = readFileSync(path.join(folder, 'package.json'), 'utf8');
  const { name, version, license } = JSON.parse(manifest) as Record<'name' | 'version' | 'license', string>;
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `${name} ${version} (${license})\n\n${file ? readFileSync(path.join(folder, file), 'utf8').trim() : ''}\n`;
}

/** The licences of the packages that these bundled files belong to. */
export function thirdPartyLicenses(inputs: Iterable<string>): string {
  const folders = [...inputs].flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []);
  return [...new Set([...new Set(folders)].map(noticeOf))].sort().join(`\n${'-'.repeat(80)}\n`);
}
