import fc from 'fast-check';
import { distance } from 'fastest-levenshtein';
import { expect, it, vi } from 'vitest';
import { didYouMean, fold, suggestFrom } from '../../schema/spelling.ts';

vi.mock('fastest-levenshtein', { spy: true });

it.each([
  ['acept', 'acceptEdits'],
  ['permision-mode', 'permissionMode'],
  ['disallowedTools', undefined],
  ['zebra', undefined],
  ['permission-mode-of-mine', undefined],
])('takes %s for %s', (typed, meant) => {
  const words = ['allowedTools', 'acceptEdits', 'permissionMode'];
  expect(didYouMean(typed, words)).toBe(meant && `Did you mean "${meant}"?`);
});

/** Compares with every word, and rules none out beforehand. */
function closestOfAll(typed: string, words: string[]) {
  const given = fold(typed);
  const gapTo = (word: string) =>
    Math.min(distance(given, word), given.length > 3 ? distance(given, word.slice(0, given.length + 1)) + 1 : Infinity);
  const gaps = words.map((word) => gapTo(fold(word)));
  const least = Math.min(...gaps);
  return least <= Math.max(2, given.length / 3) ? `Did you mean "${words[gaps.indexOf(least)]}"?` : undefined;
}

it('never rules out the closest word', () => {
  const word = fc.string({ unit: fc.constantFrom('a', 'B', 'c', '1', '-', 'á', '請'), maxLength: 12 });
  const property = fc.property(word, fc.array(word), (typed, words) => {
    expect(didYouMean(typed, words)).toBe(closestOfAll(typed, words));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

it.each([
  ['missing-', 'task-', 0],
  ['implement-fixture-', 'implement-feature-', 2000],
])('compares few of the pairs when 2,000 names like %s1 are looked up among 2,000 like %s1', (typed, name, offered) => {
  const numbers = Array.from({ length: 2000 }, (_, index) => index);
  const suggest = suggestFrom(numbers.map((number) => name + number));
  vi.mocked(distance).mockClear();
  const right = numbers.filter((number) => suggest(typed + number) === `Did you mean "${name}${number}"?`);
  expect(right).toHaveLength(offered);
  expect(vi.mocked(distance).mock.calls.length).toBeLessThan(numbers.length ** 2 / 50);
});
