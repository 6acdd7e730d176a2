import { entryOf, type Table } from './signature.ts';

const DAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const DAY = 86_400_000;

const SHORTHANDS: Table<string> = {
  c: '%a %b %e %T %Y',
  D: '%m/%d/%y',
  F: '%Y-%m-%d',
  h: '%b',
  r: '%I:%M:%S %p',
  R: '%H:%M',
  T: '%H:%M:%S',
  x: '%m/%d/%y',
  X: '%T',
};

function dayOfYear(date: Date): number {
  return (Date.UTC(date.getFullYear(), date.getMonth(), date.getDate()) - Date.UTC(date.getFullYear(), 0, 1)) / DAY;
}

/** Each field is text, or a number with its width and what pads it. */
function fieldsOf(date: Date): Table<string | readonly [value: number, width: number, pad?: string]> {
  const [year, weekday, hour, day] = [date.getFullYear(), date.getDay(), date.getHours(), dayOfYear(date)];
  const sinceMonday = (weekday + 6) % 7;
  // An ISO week belongs to the year of its Thursday.
  const thursday = new Date(year, date.getMonth(), date.getDate() + 3 - sinceMonday);
  return {
    a: DAYS[weekday]!.slice(0, 3),
    A: DAYS[weekday]!,
    b: MONTHS[date.getMonth()]!.slice(0, 3),
    B: MONTHS[date.getMonth()]!,
    C: [Math.floor(year / 100), 2],
    d: [date.getDate(), 2],
    e: [date.getDate(), 2, ' '],
    f: [date.getMilliseconds() * 1000, 6],
    g: [thursday.getFullYear() % 100, 2],
    G: [thursday.getFullYear(), 1],
    H: [hour, 2],
    I: [hour % 12 || 12, 2],
    j: [day + 1, 3],
    k: [hour, 2, ' '],
    l: [hour % 12 || 12, 2, ' '],
    m: [date.getMonth() + 1, 2],
    M: [date.getMinutes(), 2],
    n: '\n',
    p: hour < 12 ? 'AM' : 'PM',
    P: hour < 12 ? 'am' : 'pm',
    s: [Math.floor(date.getTime() / 1000), 1],
    S: [date.getSeconds(), 2],
    t: '\t',
    u: [sinceMonday + 1, 1],
    U: [Math.floor((day + 7 - weekday) / 7), 2],
    V: [Math.floor(dayOfYear(thursday) / 7) + 1, 2],
    w: [weekday, 1],
    W: [Math.floor((day + 7 - sinceMonday) / 7), 2],
    y: [year % 100, 2],
    Y: [year, 1],
    z: '',
    Z: '',
    '%': '%',
  };
}

/** Python's `strftime` of a local time with no zone, in the C locale. */
export function strftime(date: Date, format: string): string {
  const fields = fieldsOf(date);
  return format.replace(/%([-_0^]?)([^])/g, (whole, modifier: string, letter: string) => {
    const shorthand = entryOf(SHORTHANDS, letter);
    const field = shorthand === undefined ? (entryOf(fields, letter) ?? whole) : strftime(date, shorthand);
    if (typeof field === 'string') return modifier === '^' ? field.toUpperCase() : field;
    const [value, width, pad = '0'] = field;
    return String(value).padStart(width, entryOf({ '-': '', _: ' ', 0: '0' }, modifier) ?? pad);
  });
}
