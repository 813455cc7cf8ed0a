const BEFORE = 60;
const AFTER = 160;

/** The text around the first match, split so that the match can be marked. */
export function excerptOf(text: string, query: string): [before: string, match: string, after: string] {
  const pattern = (words: string): RegExp => new RegExp(words.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'), 'i');
  const phrase = query.replaceAll('"', ' ').trim();
  const found = [phrase, ...phrase.split(/\s+/)].map((words) => pattern(words).exec(text)).find(Boolean);
  const start = found?.index ?? 0;
  const end = start + (found?.[0].length ?? 0);
  return [
    `${start > BEFORE ? '…' : ''}${text.slice(Math.max(0, start - BEFORE), start)}`,
    text.slice(start, end),
    `${text.slice(end, end + AFTER)}${text.length > end + AFTER ? '…' : ''}`,
  ];
}
