import { cannot, shownUrl, TOO_LARGE_TO_READ } from '../../engine/host/errors.ts';
import type {
  Attributes,
  Content,
  DownloadOptions,
  FileInfo,
  StatOptions,
  WriteOptions,
} from '../../engine/host/host.ts';
import { DOWNLOAD_SILENCE_SECONDS, MAX_PEEK_BYTES, MAX_READ_BYTES, PIECE_BYTES } from '../../engine/host/limits.ts';
import { basicAuthorization, proxyUrl } from '../../engine/host/web.ts';
import type { AgentConnection } from '../../protocol/from-agent/connection.ts';

/** How many pieces of a file may be on their way at once. */
const WINDOW = 4;

let lastDraft = 0;

export async function describe(
  agent: AgentConnection,
  path: string,
  { follow, willRead }: StatOptions = {},
): Promise<FileInfo | undefined> {
  const action = `look at ${path}`;
  if (!willRead) return (await agent.call('stat', action, { path, follow })).value;
  const { value, body } = await agent.call('peek', action, { path, follow, most: MAX_PEEK_BYTES });
  return value && body.length > 0 && body.length === value.size ? { ...value, content: body } : value;
}

export async function readFile(
  agent: AgentConnection,
  path: string,
  range?: { offset: number; length: number },
): Promise<Buffer> {
  const action = `read ${path}`;
  const pieces: Buffer[] = [];
  for (let done = 0, wanted = range?.length ?? Infinity; ;) {
    const length = Math.min(PIECE_BYTES, wanted - done);
    const { body } = await agent.call('read', action, { path, offset: (range?.offset ?? 0) + done, length });
    if (body.length > length) throw agent.distrust('more of a file than was asked for');
    pieces.push(body);
    done += body.length;
    if (body.length < length || done === wanted) return pieces.length === 1 ? body : Buffer.concat(pieces);
    // A file that is too large is refused after its first piece, not once it has filled the memory.
    const asksSize = !range && pieces.length === 1;
    const size = asksSize ? (await agent.call('stat', action, { path, follow: true })).value?.size : done;
    if ((size ?? 0) > MAX_READ_BYTES) throw cannot(action, TOO_LARGE_TO_READ, 'EFBIG');
  }
}

async function stream(
  agent: AgentConnection,
  path: string,
  content: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
  how: object,
): Promise<void> {
  const [action, draft] = [`write ${path}`, ++lastDraft];
  await agent.call('begin', action, { draft, path });
  try {
    const sent: Promise<unknown>[] = [];
    for await (const bytes of content) {
      for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
        const adding = agent.call('add', action, { draft }, { body: bytes.subarray(start, start + PIECE_BYTES) });
        // Its failure is seen when its turn comes.
        adding.catch(() => undefined);
        if (sent.push(adding) >= WINDOW) await sent.shift();
      }
    }
    await Promise.all(sent);
    await agent.call('commit', action, { draft, ...how });
  } finally {
    await agent.call('close', action, { draft });
  }
}

/** What the agent needs to tell whether a file still starts with these bytes. Empty where there was no file. */
async function fingerprint(bytes: Uint8Array | null): Promise<object> {
  const { createHash } = await import('node:crypto');
  return bytes ? { size: bytes.length, sha256: createHash('sha256').update(bytes).digest('hex') } : {};
}

export async function writeFile(
  agent: AgentConnection,
  path: string,
  content: Content,
  attributes: Attributes,
  basedOn: WriteOptions['basedOn'],
): Promise<void> {
  const action = `write ${path}`;
  const how = basedOn === undefined ? { attributes } : { attributes, based_on: await fingerprint(basedOn) };
  if ('copyOf' in content) await agent.call('copy', action, { source: content.copyOf, path, ...how });
  else if (!(content instanceof Uint8Array)) await stream(agent, path, content, how);
  else if (content.length > PIECE_BYTES) await stream(agent, path, [content], how);
  else await agent.call('write', action, { path, ...how }, { body: content });
}

export async function download(
  agent: AgentConnection,
  address: string,
  path: string,
  { proxy, verifyTls = true }: DownloadOptions,
): Promise<void> {
  const action = `download ${shownUrl(address)}`;
  if (!URL.canParse(address)) throw cannot(action, 'Invalid URL');
  const url = new URL(address);
  const authorization = basicAuthorization(url) ?? null;
  url.username = url.password = '';
  const route = { url: url.href, authorization, proxy: proxy ? proxyUrl(proxy) : null };
  await agent.call('download', action, { ...route, path, verify: verifyTls, seconds: DOWNLOAD_SILENCE_SECONDS });
}
