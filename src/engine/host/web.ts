/** The value of an `Authorization` header, for an address that holds a user's name. */
export function basicAuthorization({ username, password }: URL): string | undefined {
  const pair = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return username ? `Basic ${Buffer.from(pair).toString('base64')}` : undefined;
}

/** A proxy may be given as `host:port` alone. */
export function proxyUrl(proxy: string): string {
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}
