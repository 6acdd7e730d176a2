import type { Host } from '../engine/host/host.ts';
import { outputOf } from './tool.ts';

export interface InterfaceAddress {
  readonly address: string;
  readonly prefix: number;
  readonly broadcast: string | undefined;
  readonly scope: string;
  readonly label: string;
}

export interface NetworkInterface {
  readonly name: string;
  readonly up: boolean;
  readonly hwaddr: string;
  readonly inet: readonly InterfaceAddress[];
  readonly inet6: readonly InterfaceAddress[];
}

function addressesIn(block: string, family: string): InterfaceAddress[] {
  const lines = block.split('\n').map((line) => line.trim().split(' '));
  return lines.flatMap(([first, written = '', ...words]) => {
    if (first !== family) return [];
    const after = (word: string): string | undefined =>
      words.includes(word) ? words[words.indexOf(word) + 1] : undefined;
    const prefix = Number((after('peer') ?? written).split('/')[1]);
    const [address = ''] = written.split('/');
    return [{ address, prefix, broadcast: after('brd'), scope: after('scope') ?? '', label: words.at(-1) ?? '' }];
  });
}

/** As `ip` lists them; none where that is not installed. */
export async function networkInterfaces(host: Host): Promise<NetworkInterface[]> {
  const blocks = ((await outputOf(host, ['ip', 'address', 'show'])) ?? '').split(/^\d+: /m).slice(1);
  return blocks.map((block) => ({
    name: block.split(/[@:]/, 1)[0]!,
    up: /[<,]UP[,>]/.test(block),
    hwaddr: /^ +link\/\S+ ([\da-f:.]+)/m.exec(block)?.[1] ?? '',
    inet: addressesIn(block, 'inet'),
    inet6: addressesIn(block, 'inet6'),
  }));
}
