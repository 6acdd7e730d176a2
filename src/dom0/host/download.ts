import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import tls from 'node:tls';
import type { DownloadOptions } from '../../engine/host/host.ts';
import { DOWNLOAD_SILENCE_SECONDS, MAX_REDIRECTS } from '../../engine/host/limits.ts';
import { basicAuthorization, proxyUrl } from '../../engine/host/web.ts';

const REDIRECTS = [301, 302, 303, 307, 308];

const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '');

function credentials(header: string, url: URL): Record<string, string> {
  const value = basicAuthorization(url);
  return value ? { [header]: value } : {};
}

function send(server: URL, options: https.RequestOptions): Promise<http.IncomingMessage> {
  return new Promise((resolve, reject) => {
    const agent = options.createConnection ? undefined : false;
    const address = { host: hostOf(server), port: server.port, agent };
    const request = (server.protocol === 'https:' ? https : http).request({ ...address, ...options });
    request.setTimeout(DOWNLOAD_SILENCE_SECONDS * 1000, () =>
      request.destroy(new Error(`no answer for ${DOWNLOAD_SILENCE_SECONDS} seconds`)),
    );
    request.on('response', resolve).on('connect', resolve).on('error', reject).end();
  });
}

async function get(url: URL, { proxy, verifyTls = true }: DownloadOptions): Promise<http.IncomingMessage> {
  if (!/^https?:$/.test(url.protocol)) throw new Error('only http and https addresses can be fetched');
  const headers = { Host: url.host, 'User-Agent': 'qctl', ...credentials('Authorization', url) };
  const path = url.pathname + url.search;
  if (!proxy) return send(url, { path, headers, rejectUnauthorized: verifyTls });

  const via = new URL(proxyUrl(proxy));
  const proxyHeaders = credentials('Proxy-Authorization', via);
  if (url.protocol === 'http:') return send(via, { path: url.origin + path, headers: { ...headers, ...proxyHeaders } });
  const authority = `${url.hostname}:${url.port || 443}`;
  const tunnel = await send(via, { method: 'CONNECT', path: authority, headers: { Host: authority, ...proxyHeaders } });
  const { socket, statusCode } = tunnel;
  if (statusCode !== 200) {
    socket.destroy();
    throw new Error(`the proxy answered HTTP ${statusCode}`);
  }
  const host = hostOf(url);
  const secure = { socket, host, servername: net.isIP(host) ? undefined : host, rejectUnauthorized: verifyTls };
  return send(url, { path, headers, createConnection: () => tls.connect(secure) });
}

/** The body at an address. Reading it fails if the server sends less than it announced. */
export async function openUrl(address: string, options: DownloadOptions): Promise<AsyncIterable<Uint8Array>> {
  let url = new URL(address);
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await get(url, options);
    const { statusCode = 0, headers } = response;
    if (statusCode >= 200 && statusCode < 300) return response;
    response.destroy();
    if (!REDIRECTS.includes(statusCode) || !headers.location) throw new Error(`HTTP ${statusCode}`);
    url = new URL(headers.location, url);
  }
  throw new Error(`more than ${MAX_REDIRECTS} redirects`);
}
