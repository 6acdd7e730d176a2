import { spawn } from 'node:child_process';
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { connect, createServer, type Server } from 'node:net';
import { unescape } from 'node:querystring';
import { pipeline, type Duplex } from 'node:stream';
import { runProgram } from '../commands.ts';
import type { Layout } from '../layout.ts';
import type { FirstProcess } from './first-process.ts';

const PORT = 8082;
export const UPDATES_PROXY = `http://127.0.0.1:${PORT}/`;

type Http = typeof import('node:http');
type Scheme = 'http' | 'https';

const variable = (name: string): string | undefined => process.env[name] || process.env[name.toUpperCase()];

export const proxyOfEnvironment = (scheme: Scheme): string | undefined => variable(`${scheme}_proxy`);

async function proxyOfApt(scheme: Scheme): Promise<string | undefined> {
  const said = await runProgram('apt-config', 'shell', 'proxy', `Acquire::${scheme}::Proxy`).catch(() => '');
  return /^proxy='(http:.*)'$/m.exec(said)?.[1];
}

/** Nothing for a setting that is no address. */
async function proxyOfMachine(scheme: Scheme): Promise<URL | undefined> {
  const setting = proxyOfEnvironment(scheme) ?? (await proxyOfApt(scheme)) ?? '';
  const address = setting.includes('://') ? setting : `http://${setting}`;
  return URL.canParse(address) ? new URL(address) : undefined;
}

/** Forwards as this machine itself would: directly, or through the proxy that its environment or its apt names. */
class Forwarder {
  constructor(
    private readonly http: Http,
    private readonly proxies: Readonly<Record<Scheme, URL | undefined>>,
  ) {}

  private proxyFor(
    scheme: Scheme,
    host: string,
  ): { host: string; port: string; headers: OutgoingHttpHeaders } | undefined {
    const direct = ['localhost', '127.0.0.1', ...(variable('no_proxy') ?? '').split(/[\s,]+/).filter(Boolean)];
    const isDirect = direct.some((name) => name === '*' || `.${host}`.endsWith(name.replace(/^\*?\.?/, '.')));
    const address = this.proxies[scheme];
    if (!address || isDirect) return undefined;
    const { hostname, port, username, password } = address;
    const login = Buffer.from(unescape(`${username}:${password}`)).toString('base64');
    return { host: hostname, port: port || '80', headers: username ? { 'proxy-authorization': `Basic ${login}` } : {} };
  }

  fetch(request: IncomingMessage, response: ServerResponse): void {
    const { url: address = '', method } = request;
    if (!address.startsWith('http://') || !URL.canParse(address)) return void response.writeHead(400).end();
    const url = new URL(address);
    const proxy = this.proxyFor('http', url.hostname);
    const headers = { ...request.headers, ...proxy?.headers };
    const onward = proxy
      ? this.http.request({ ...proxy, path: address, method, headers })
      : this.http.request(url, { method, headers });
    onward.on('response', (answer) => {
      pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.rawHeaders), () => undefined);
    });
    onward.on('error', (error) =>
      response.headersSent ? response.destroy() : response.writeHead(502).end(error.message),
    );
    request.pipe(onward);
  }

  tunnel({ url = '' }: IncomingMessage, client: Duplex, head: Buffer): void {
    const fail = (): void => void client.end('HTTP/1.1 502 Bad Gateway\r\n\r\n');
    const join = (server: Duplex): void => {
      client.write('HTTP/1.1 200 Connection established\r\n\r\n');
      server.write(head);
      pipeline(client, server, client, () => undefined);
    };
    client.on('error', () => undefined);
    const [, host, port] = /^\[?(.+?)\]?:(\d{1,5})$/.exec(url) ?? [];
    if (!host || Number(port) > 65_535) return fail();
    const proxy = this.proxyFor('https', host);
    if (proxy) {
      const onward = this.http.request({ ...proxy, method: 'CONNECT', path: url });
      onward.on('connect', ({ statusCode }, server) => (statusCode === 200 ? join(server) : fail()));
      onward.on('error', fail).end();
    } else {
      const server = connect(Number(port), host, () => join(server)).on('error', fail);
    }
  }
}

/** Runs for a moment in a qube's network, to open the port there and hand it to the daemon. */
export function openProxyPort(): void {
  const server = createServer().listen(PORT, '127.0.0.1', () => process.send?.('port', server, () => process.exit()));
}

function portIn(layout: Layout, { outerPid }: FirstProcess): Promise<Server> {
  return new Promise((resolve, reject) => {
    const args = [`--net=/proc/${outerPid}/ns/net`, process.execPath, layout.program, 'open-proxy-port'];
    spawn('nsenter', args, { stdio: ['ignore', 'ignore', 'inherit', 'ipc'] })
      .on('message', (_, port) => resolve(port as Server))
      .on('error', reject)
      .on('close', () => reject(new Error('the updates proxy could not open its port')));
  });
}

/** Answers at 127.0.0.1:8082 in a qube that has no network, for as long as the qube lives. */
export async function serveUpdatesProxy(layout: Layout, qube: FirstProcess): Promise<void> {
  const [port, http, plain, secure] = await Promise.all([
    portIn(layout, qube),
    import('node:http'),
    proxyOfMachine('http'),
    proxyOfMachine('https'),
  ]);
  const forwarder = new Forwarder(http, { http: plain, https: secure ?? plain });
  const server = http.createServer({ requestTimeout: 0 }, (request, response) => forwarder.fetch(request, response));
  server.on('connect', (request, client, head) => forwarder.tunnel(request, client, head)).listen(port);
  void qube.ended.then(() => server.close().closeAllConnections());
}
