import { brotliCompressSync, constants } from 'node:zlib';

/** The two levels above this take ten times as long, and save a tenth. */
const QUALITY = 9;

/** Node reads all of dist/qctl.js at each start, so it is kept small. Base64 cannot end the comment that holds it. */
export function compress(text: string): Buffer {
  const params = { [constants.BROTLI_PARAM_QUALITY]: QUALITY };
  return Buffer.from(brotliCompressSync(text, { params }).toString('base64'));
}
