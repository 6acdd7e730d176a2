/** UTF-8 with Python's `surrogateescape`: `encodeText` gives back the very same bytes, valid or not. */
export function decodeText(_bytes: Uint8Array): string {
  throw new Error('not built yet');
}
export function encodeText(_text: string): Buffer {
  throw new Error('not built yet');
}
