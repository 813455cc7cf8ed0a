import { distance } from 'fastest-levenshtein';

/** `permissionMode`, `permission_mode` and `Permission-Mode` are one word. */
export function fold(word: string): string {
  return word.toLowerCase().replace(/[\s_-]/g, '');
}

export function findWord<Word extends string>(typed: string, words: readonly Word[]): Word | undefined {
  if (words.includes(typed as Word)) return typed as Word;
  const folded = fold(typed);
  return words.find((word) => fold(word) === folded);
}

const LONG_WORD = 8;

const sortLetters = (word: string): string => word.split('').sort().join('');

/** Whether one wrong, missing, extra or misplaced letter explains the difference. A long word may have two. */
export function isTypoOf(typed: string, word: string): boolean {
  const given = fold(typed);
  const meant = fold(word);
  const isLenient = meant.length >= LONG_WORD || sortLetters(given) === sortLetters(meant);
  return distance(given, meant) <= (isLenient ? 2 : 1);
}

/** More edits than this are no slip. Long names share most letters, so a wider limit would also rule few of them out. */
const MAX_GAP = 5;

interface Candidate {
  word: string;
  folded: string;
  counts: Uint8ClampedArray;
}

/** How often each ASCII character occurs. Any other character shares the count of an ASCII one. */
function countLetters(folded: string): Uint8ClampedArray {
  const counts = new Uint8ClampedArray(128);
  for (let at = 0; at < folded.length; at++) {
    const letter = folded.charCodeAt(at) % counts.length;
    counts[letter] = (counts[letter] ?? 0) + 1;
  }
  return counts;
}

function toCandidate(word: string): Candidate {
  const folded = fold(word);
  return { word, folded, counts: countLetters(folded) };
}

/** The number of edits between two words. Typing only the start of a word counts as one edit. */
function gapBetween(typed: string, word: string): number {
  const whole = distance(typed, word);
  const isCutShort = typed.length > 3 && word.length > typed.length + 1;
  return isCutShort ? Math.min(whole, distance(typed, word.slice(0, typed.length + 1)) + 1) : whole;
}

/** Each typed letter that a word lacks takes one edit, so this rules most words out before they are compared. */
function lacksTooMany(typed: Candidate, letters: number[], { counts }: Candidate, limit: number): boolean {
  let lacking = 0;
  for (const letter of letters) {
    lacking += Math.max(0, (typed.counts[letter] ?? 0) - (counts[letter] ?? 0));
    if (lacking > limit) return true;
  }
  return false;
}

/** Of several words that are equally close, the first wins. */
function findClosest(typed: Candidate, candidates: Candidate[]): string | undefined {
  const letters = [...typed.counts.keys()].filter((letter) => typed.counts[letter] !== 0);
  let limit = Math.min(Math.max(2, Math.floor(typed.folded.length / 3)), MAX_GAP);
  let closest: string | undefined;
  for (const candidate of candidates) {
    if (lacksTooMany(typed, letters, candidate, limit)) continue;
    const gap = gapBetween(typed.folded, candidate.folded);
    // "disallowedTools" is no slip for its opposite.
    if (gap > limit || typed.folded === `dis${candidate.folded}`) continue;
    closest = candidate.word;
    limit = gap - 1;
  }
  return closest;
}

/** Gives a sentence that offers the word most likely meant, where one is close enough. */
export type Suggest = (typed: string) => string | undefined;

/** For many look-ups among the same words. They are prepared once, at the first look-up. */
export function suggestFrom(words: readonly string[]): Suggest {
  let candidates: Candidate[] | undefined;
  return (typed) => {
    candidates ??= words.map(toCandidate);
    const closest = findClosest(toCandidate(typed), candidates);
    return closest === undefined ? undefined : `Did you mean "${closest}"?`;
  };
}

/** For a single look-up. */
export function didYouMean(typed: string, words: readonly string[]): string | undefined {
  return suggestFrom(words)(typed);
}
