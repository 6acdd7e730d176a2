/** Reads a size such as `512`, `10M` or `1.5GiB`. With `metric`, `kB`, `MB` and so on count in thousands. */
export function parseSize(text: string, metric = false): number | undefined {
  const [, amount, prefix = '', suffix] = /^(\d+(?:\.\d+)?)\s*([kmgtp])?(ib|b)?$/.exec(text.trim().toLowerCase()) ?? [];
  if (amount === undefined) return undefined;
  return Math.floor(
    Number(amount) * (metric && suffix === 'b' ? 1000 : 1024) ** (prefix ? 'kmgtp'.indexOf(prefix) + 1 : 0),
  );
}
