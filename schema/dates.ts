import dayjs from 'dayjs';
import customParseFormat from 'dayjs/plugin/customParseFormat.js';

dayjs.extend(customParseFormat);

const DAY = 'YYYY-MM-DD';
const SPELLINGS = ['YYYY M D', 'YYYYMMDD', 'D M YYYY', 'M D YYYY'].concat(
  ['MMM', 'MMMM'].flatMap((month) => [`D ${month} YYYY`, `${month} D YYYY`, `YYYY ${month} D`]),
);

/** The local calendar day of a moment, as YYYY-MM-DD. */
export function dayOf(time: number): string {
  return dayjs(time).format(DAY);
}

/** Every day that the text could mean: none for nonsense, two for 01/02/2024. */
export function readDays(text: string): string[] {
  if (/^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])$/.test(text)) return [text];
  const words = text
    .toLowerCase()
    .replace(/(t|,?\s+)\d{1,2}:\d\d.*$/, '')
    .replace(/^(mon|tue|wed|thu|fri|sat|sun)[a-z]*/, '')
    .replace(/(?<=\d)(st|nd|rd|th)( of)?\b/, '')
    .replace(/\bsept\b/, 'sep')
    .match(/[a-z]+|\d+/g);
  const plain = (words ?? []).map((word) =>
    word.replace(/^0(?=\d$)/, '').replace(/^./, (first) => first.toUpperCase()),
  );
  const readings = SPELLINGS.map((spelling) => dayjs(plain.join(' '), spelling, true));
  return [...new Set(readings.filter((day) => day.isValid()).map((day) => day.format(DAY)))];
}
