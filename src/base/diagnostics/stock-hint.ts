export const STOCK_FORMULAS_URL = 'https://github.com/QubesOS/qubes-mgmt-salt-dom0-virtual-machines';

const HOMES = [
  [/^qvm[./]/, STOCK_FORMULAS_URL],
  [/^update[./]qubes-/, 'https://github.com/QubesOS/qubes-mgmt-salt-dom0-update'],
] as const;

/** For a missing SLS or template that Qubes ships. */
export function stockHint(name: string): string | undefined {
  const url = HOMES.find(([names]) => names.test(name))?.[1];
  return (
    url &&
    `It is one of Qubes' stock formulas, which dom0 has in /srv/formulas/base. Elsewhere, clone ${url}\n` +
      'and add that folder to the file roots. For test, lint and explain, give it as --stock-formulas DIR.'
  );
}
