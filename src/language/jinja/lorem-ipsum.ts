import { checkItemCount } from '../../base/python/limits.ts';
import { flag, integer, takes, withDefault, type Builtin } from '../../base/python/signature.ts';
import { capitalize } from '../../base/python/strings.ts';

const WORDS = 'lorem ipsum dolor sit amet consectetur adipiscing elit sed do eiusmod tempor ut labore et magna aliqua';

/** Jinja's `lipsum`: paragraphs of random filler. */
export const loremIpsum: Builtin<null> = takes(
  {
    n: withDefault(integer, 5),
    html: withDefault(flag, true),
    min: withDefault(integer, 20),
    max: withDefault(integer, 100),
  },
  (_, { n, html, min, max }) => {
    checkItemCount(n * Math.max(1, min, max));
    const words = WORDS.split(' ');
    const below = (limit: number): number => Math.floor(Math.random() * limit);
    const paragraphs = Array.from({ length: n }, () => {
      const text = Array.from({ length: min + below(max - min) }, () => words[below(words.length)]).join(' ');
      return html ? `<p>${capitalize(text)}.</p>` : `${capitalize(text)}.`;
    });
    return paragraphs.join(html ? '\n' : '\n\n');
  },
);
