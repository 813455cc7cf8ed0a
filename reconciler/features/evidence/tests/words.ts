/** The words that test frameworks share. No language is parsed. Pure. */

export const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'));

export const DECLARATION = anyOf(
  /(?<![\w$])(?<![^t]\.)(?:it|test|specify|scenario)(?:\.\w+)*\s*\(?\s*['"`]/,
  /(?<![\w$.])(?:it|test)\.(?:each|for)\b/,
  /\b(?:def|func|fn|void|function)\s+[Tt]est\w*\s*\(/,
  /#\[(?:\w+::)?test\]|@Test\b|\[(?:Fact|Theory|Test)\]|\bTEST(?:_F|_P|_CASE)?\s*\(/,
);

export const ASSERTION = anyOf(
  /(?:\b|_)(?:assert|ASSERT)\w*(?:['"]\))?!?\s*(?:\(|\.\w+[(.])|^\s*assert\s|\bexpect\w*\s*\(|\.should\b|\braises\(|>>> /,
  /\b(?:EXPECT|CHECK|REQUIRE|RUN_TEST)\w*\s*\(|\brequire\.[A-Z]|\b(?:s?t|tt)\.(?!test|end|plan|Run|comment)\w+\(/,
);

export const hasAssertion = (text: string): boolean => text.split('\n').some((line) => ASSERTION.test(line));

/** Only the line ends of a text, so that what follows it keeps its numbers. */
export const blank = (text: string): string => text.replace(/[^\n]/g, '');

export const withoutBlockComments = (text: string): string => text.replace(/(?<=^[ \t]*)\/\*[^]*?\*\//gm, blank);

export function withoutComments(path: string, text = ''): string {
  return /\.(py|rb|sh|bats|ya?ml|toml)$/.test(path)
    ? text.replace(/(?<=^|\s)#(?! *doctest).*/gm, '')
    : withoutBlockComments(text).replace(/(?<=^|\s)\/\/.*/gm, '');
}
