import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { addToChangelog, recentChangelog } from '../../../reconciler/adapters/tree/markdown/changelog.ts';
import { replaceCurated, splitCurated } from '../../../reconciler/adapters/tree/markdown/curated.ts';

const TODAY = '2031-05-02';
const PIECES = ['# A', '## B', '## Curated notes', `## ${TODAY}`, '## 2030-01-01', '- x', 'text', '', '  '];
const TRAPS = ['```', '````js', '~~~', '<!--', '-->', '---', '===', '#'];
const markdown = fc
  .tuple(fc.array(fc.constantFrom(...PIECES, ...TRAPS), { maxLength: 14 }), fc.constantFrom('\n', '\r\n'))
  .map(([lines, newline]) => lines.join(newline));

function isOneInsertion(before: string, after: string) {
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  return after.length >= before.length && after.endsWith(before.slice(same));
}

describe('the changelog', () => {
  it.each([
    ['with no entries', '# Log\n', `# Log\n\n## ${TODAY}\n\n- new\n`],
    ['newest first', '# Log\n\n## 2030-01-01\n- a\n', `# Log\n\n## ${TODAY}\n\n- new\n\n## 2030-01-01\n- a\n`],
    [
      'oldest first',
      '## 2029-01-01\n## 2030-01-01\n- a',
      `## 2029-01-01\n## 2030-01-01\n- a\n\n## ${TODAY}\n\n- new\n`,
    ],
    ['begun today', `## ${TODAY}\n- a\n\n## 2030-01-01\n`, `## ${TODAY}\n- a\n- new\n\n## 2030-01-01\n`],
    ['without a last newline', `## ${TODAY}\n- a`, `## ${TODAY}\n- a\n- new\n`],
    ['from Windows', '\ufeff## 2030-01-01\r\n', `\ufeff## ${TODAY}\r\n\r\n- new\r\n\r\n## 2030-01-01\r\n`],
    ['with an example', `<!--\n## ${TODAY}\n-->\n`, `<!--\n## ${TODAY}\n-->\n\n## ${TODAY}\n\n- new\n`],
  ])('takes a bullet when it is %s', (_, before, after) => {
    expect(addToChangelog(before, TODAY, ['new'])).toBe(after);
  });

  it('keeps every byte of any file, and takes the same bullet only once', () => {
    fc.assert(
      fc.property(markdown, (before) => {
        const after = addToChangelog(before, TODAY, ['new']);
        expect(after).toContain('- new');
        expect(isOneInsertion(before, after)).toBe(true);
        expect(addToChangelog(after, TODAY, ['new'])).toBe(after);
      }),
      { numRuns: 1000 },
    );
  });

  it('is shown to the model from its newest end', () => {
    const older = '## 2029-01-01\n- old\n';
    const newer = '## 2030-01-01\n- new\n';
    expect(recentChangelog(newer + older, 25)).toBe(newer);
    expect(recentChangelog(older + newer, 25)).toBe(newer);
  });
});

describe('the curated notes', () => {
  it.each([
    ['is added at the end', '# Bees', '# Bees\n\n## Curated notes\n\n- new\n'],
    ['ends at the next section', '## Curated notes\nold\n## Mine\nx', '## Curated notes\n\n- new\n\n## Mine\nx'],
    ['ends at an underlined heading', '## Curated notes\n\nMine\n---\n', '## Curated notes\n\n- new\n\nMine\n---\n'],
    ['takes in its code blocks', '## Curated notes\n```\n# sh\n```\n', '## Curated notes\n\n- new\n'],
    ['keeps its comment', '## curated notes \r\n<!-- c -->\r\nold', '## curated notes \r\n<!-- c -->\r\n\r\n- new\r\n'],
  ])('section %s', (_, before, after) => {
    expect(replaceCurated(before, '- new')).toBe(after);
  });

  it("never grow into a person's sections, whatever they hold", () => {
    const above = '# Bees\n\n## Curated notes\n\n';
    const below = '## Mine\n\n```\nkeep\n```\n<!-- c -->\n\n## More\n';
    fc.assert(
      fc.property(markdown, (notes) => {
        const once = replaceCurated(above + below, notes);
        expect(splitCurated(once).rest.endsWith(below)).toBe(true);
        expect(replaceCurated(once, '- new')).toBe(`${above}- new\n\n${below}`);
      }),
      { numRuns: 2000 },
    );
  });
});
