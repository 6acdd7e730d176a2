import { QctlError } from '../diagnostics/diagnostic.ts';
import { escapeCharacter, repr } from './repr.ts';
import { entryOf, type Table } from './signature.ts';
import { decodeText, encodeText } from './text.ts';

/** `iconv-lite` reads these names as browsers do: for it, Latin-1 and ASCII are Windows-1252. */
const PYTHON_NAMES: readonly (readonly [RegExp, string])[] = [
  [/^(us)?ascii$/, 'cp20127'],
  [/^(l1|latin1?|iso88591)$/, 'cp28591'],
  [/^(l5|latin5|iso88599)$/, 'cp28599'],
  [/^iso885911$/, 'cp28601'],
  [/^koi8u$/, 'cp21866'],
  [/^macroman$/, 'macintosh'],
];
/** The names that mean the same to both. */
const SHARED_NAMES =
  /^(utf(7|8sig|(16|32)([bl]e)?)|iso8859\d+|l(atin)?([2-4689]|10)|(cp|windows)125\d|cp(437|7[237]\d|8[56]\d|93[26]|949|950)|koi8r|s(hift)?jis|euc(jp|kr)|gbk|gb18030|big5)$/;

const UNENCODABLE: Table<(character: string) => string> = {
  ignore: () => '',
  replace: () => '?',
  backslashreplace: escapeCharacter,
  xmlcharrefreplace: (character) => `&#${character.codePointAt(0)};`,
};

const bare = (name: string): string => name.toLowerCase().replace(/[-_ ]/g, '');
const isUtf8 = (name: string): boolean => /^u(tf)?8$/.test(bare(name));
const hasMark = (name: string): boolean => /^utf(8sig|16|32)$/.test(bare(name));

/** The library is large, so it is loaded only for an encoding other than UTF-8. */
async function codec(name: string): Promise<{ iconv: typeof import('iconv-lite'); label: string; holes: RegExp }> {
  const iconv = await import('iconv-lite');
  const key = bare(name);
  const label = PYTHON_NAMES.find(([names]) => names.test(key))?.[1] ?? SHARED_NAMES.exec(key)?.[0].replace('sig', '');
  if (label === undefined || !iconv.encodingExists(label)) {
    const hint =
      'Use a name such as utf-8, utf-16, latin-1, iso-8859-15 or cp1252, or keep the encoded file in the tree.';
    throw new QctlError(`unknown encoding: ${name}`, { hint });
  }
  // Browsers fill the holes of the Windows code pages with control characters.
  return { iconv, label, holes: /^(cp|windows)125/.test(key) ? /[\x80-\x9f]/g : /(?!)/g };
}

/** Python's `str.encode`. */
export function encode(text: string, name = 'utf-8', errors = 'strict'): Buffer | Promise<Buffer> {
  const standIn = (character: string): string => {
    const replace = entryOf(UNENCODABLE, errors);
    if (replace) return replace(character);
    const hint = 'Choose another encoding, or a way to handle errors, such as replace.';
    throw new QctlError(`${repr(character)} cannot be written in ${name}`, { hint });
  };
  if (isUtf8(name)) return encodeText(errors === 'surrogateescape' ? text : text.replace(/\p{Cs}/gu, standIn));
  return codec(name).then(({ iconv, label, holes }) => {
    const options = { invalidCharHandler: standIn, addBOM: hasMark(name) };
    return iconv.encode(text.replace(holes, standIn), label, options)!;
  });
}

/** Python's `bytes.decode`. */
export function decode(bytes: Uint8Array, name = 'utf-8', errors = 'strict'): string | Promise<string> {
  const standIn = (): string => {
    if (errors === 'ignore' || errors === 'replace') return errors === 'ignore' ? '' : '\ufffd';
    throw new QctlError(`the bytes are not valid ${name}`);
  };
  if (isUtf8(name)) {
    if (errors === 'replace') return Buffer.from(bytes).toString();
    return errors === 'surrogateescape' ? decodeText(bytes) : decodeText(bytes).replace(/\p{Cs}/gu, standIn);
  }
  return codec(name).then(({ iconv, label, holes }) => {
    const stripBOM = hasMark(name);
    try {
      return iconv.decode(bytes, label, { stripBOM, fatal: true }).replace(holes, standIn);
    } catch {
      return iconv.decode(bytes, label, { stripBOM }).replace(holes, standIn).replaceAll('\ufffd', standIn());
    }
  });
}
