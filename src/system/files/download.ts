import path from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { truthy } from '../../base/python/compare.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import type { Context } from '../../engine/context/context.ts';
import { HostError } from '../../engine/host/host.ts';
import { traverse } from '../../language/traverse.ts';

const UPDATES_PROXY_HINT =
  'A template has no network, only the updates proxy at 127.0.0.1:8082. To download through it, ' +
  'set proxy_host: 127.0.0.1 and proxy_port: 8082 in the pillar of templates, or in minion.d for every qube.';

/** The text without the user and password of any URL in it. */
export function redact(text: string): string {
  return text.replace(/(?<=\b(?:https?|ftp):\/\/)[^/\s]*@/g, '<redacted>@');
}

function option({ settings, pillar }: Context, key: string): Value | undefined {
  return [settings.get(key), pillar.get(key)].find(truthy);
}

/** The proxy that Salt's `proxy_host` and related settings, or pillar keys, name for a URL. */
function proxyFor(context: Context, url: string): string | undefined {
  const [host, port, user, password] = ['host', 'port', 'username', 'password'].map((part) => {
    const value = option(context, `proxy_${part}`);
    return value === undefined ? undefined : str(value);
  });
  if (!host || !port) return undefined;
  const exempt = [option(context, 'no_proxy') ?? []].flat().flatMap((item) => str(item).split(/\s*,\s*/));
  if (exempt.includes(new URL(url).hostname)) return undefined;
  const login = user ? `${encodeURIComponent(user)}:${encodeURIComponent(password ?? '')}@` : '';
  return `http://${login}${host.replace(/^http:\/\//, '')}:${port}`;
}

/** Has the host fetch a URL, and gives the file's path. It is there until the state ends, or else the run. */
export async function download(context: Context, url: string, verifyTls = true, forState = true): Promise<string> {
  if (!URL.canParse(url)) throw new QctlError(`${redact(url)} is not a valid URL`);
  const proxy = proxyFor(context, url);
  const folder = await context.host.temporaryFolder({ onDisk: true, forState });
  const file = path.join(folder, path.basename(new URL(url).pathname) || 'download');
  try {
    await context.host.download(url, file, { proxy, verifyTls });
    return file;
  } catch (error) {
    if (!(error instanceof HostError)) throw error;
    const inTemplate = traverse(context.pillar, 'qubes:type') === 'template';
    const route = proxy ? ` through the proxy ${proxy}` : '';
    const hint = inTemplate && !proxy ? UPDATES_PROXY_HINT : undefined;
    throw new QctlError(redact(`Failed to download ${url}${route}: ${error.message}`), { hint });
  }
}
