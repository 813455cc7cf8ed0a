import { expect, it } from 'vitest';
import { findSilencers, judgeCheckFile } from '../../../reconciler/features/evidence/check/changed.ts';
import { findReach } from '../../../reconciler/features/evidence/check/reach.ts';
import { inlineTestsOf, withTestsOf } from '../../../reconciler/features/evidence/tests/inline.ts';
import { findWeakened } from '../../../reconciler/features/evidence/tests/weakened.ts';

const side = (text?: string) => (text === undefined ? undefined : { entry: '100644 0', size: text.length, text });
const changed = (path: string, before?: string, after?: string) => ({ path, before: side(before), after: side(after) });
const reachOf = (check: string, files: Record<string, string> = {}) =>
  findReach({ paths: Object.keys(files), read: async (paths) => paths.map((path) => files[path]) }, [check], []);

const RUST =
  'pub fn one() -> u8 { 1 }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn is_one() {\n        assert_eq!(super::one(), 1);\n    }\n}\n';

it.each([
  ['assert_eq!(super::one(), 1)', 'assert!(true)', 7],
  ['    #[test]\n', '    #[test]\n    #[ignore]\n', 6],
  ['{ 1 }', '{ 2 - 1 }', undefined],
])("reads Rust's test modules, where %j becomes %j", (from, to, line) => {
  const after = RUST.replace(from, to);
  const tests = inlineTestsOf(changed('src/lib.rs', RUST, after), false);
  expect(findWeakened(tests ? [tests] : [])[0]?.line).toBe(line);
  expect(withTestsOf('src/lib.rs', after, RUST)?.replace(/\s+/g, ' ')).toBe(line && RUST.replace(/\s+/g, ' '));
});

it.each([
  ['commented out', RUST, `${RUST.replace('\n\n', '\n/*\n')}*/\n`],
  ['within another module', `mod a {\n${RUST.replace(/^/gm, '    ')}}\n`, undefined],
  ['under a further condition', RUST.replace('cfg(test)', 'cfg(all(test, unix))'), undefined],
])('sees a change to a Rust test that is %s', (_, before, after = before.replace('(), 1)', '(), 2)')) => {
  expect(findWeakened([inlineTestsOf(changed('src/lib.rs', before, after), false)!])).toHaveLength(1);
});

it.each([
  ['node --check src/a.js && grep -c x src/a.js', []],
  ['cc -c src/a.js; eslint src/a.js', []],
  ['CI=1 ./scripts/run', ['scripts/run', 'scripts/rules.js']],
  ['cd scripts && timeout 60 bash -e run', ['scripts/run', 'scripts/rules.js']],
  ['jest --config=jest.json', ['jest.json']],
  ['python -m tools.verify', ['tools/verify.py']],
])('follows %j to what it runs, and not to what it checks', async (check, expected) => {
  const files = { 'src/a.js': '', 'scripts/run': 'node "$(dirname "$0")/rules.js"', 'scripts/rules.js': '' };
  expect([...(await reachOf(check, { ...files, 'jest.json': '', 'tools/verify.py': '' })).files]).toEqual(expected);
});

it.each([
  [
    'package.json',
    '{ "main": "src/a.js", "jest": { "setupFiles": ["<rootDir>/env/init.js"], "testMatch": ["src/a.js"] } }',
  ],
  ['jest.config.js', 'module.exports = {\n  globalSetup: "./env/init",\n  roots: ["src/a.js"],\n};'],
  ['.mocharc.yml', 'require:\n  - env/init.js\nspec: src/a.js'],
])('takes what %s has the runner load for a part of the check', async (file, text) => {
  expect([...(await reachOf('npm test', { [file]: text, 'env/init.js': '', 'src/a.js': '' })).files]).toEqual([
    'env/init.js',
  ]);
});

it.each([
  ['for (const row of rows) {', 'for (const row of rows.slice(1)) {', true],
  ['for (const row of [1, 2]) {', 'for (const row of [1, 2, 3]) {', false],
  ['@pytest.mark.parametrize("a", [1, 2])', '@pytest.mark.parametrize("a", [1])', true],
  ['class TestErrors:', 'class Errors:', true],
  ['var total = 0;', 'let total = 0', false],
])('judges a test whose line %j becomes %j', (before, after, isWeakened) => {
  expect(findWeakened([changed('test/a', before, after)]).length > 0).toBe(isWeakened);
});

const POM = '<dependencies></dependencies><build></build>';

it.each<[string, string, string | undefined, string, boolean]>([
  ['jest', 'package.json', '{}', '{ "jest": { "testMatch": [] } }', true],
  ['jest', 'package.json', '{}', '\uFEFF{ "version": "2.0.0", "prettier": {} }\r\n', false],
  ['jest', 'package.json', '{}', '{', true],
  ['jest', '.eslintrc.json', '{}', '{ "root": true }', false],
  ['eslint .', '.eslintrc.json', '{}', '{ "root": true }', true],
  ['tsc', 'tsconfig.json', '{}', '{ "exclude": ["src"] }', true],
  ['cargo test', 'Cargo.toml', '[package]', '[package]\n[dependencies]\nserde = "1"', false],
  ['cargo test', 'Cargo.toml', '[package]', '[package]\nautotests = false', true],
  ['cargo test', 'Cargo.toml', '[package]', '[package]\n[lib]\ntest = false', true],
  ['cargo test', '.cargo/config.toml', undefined, '[target.x]\nrunner = "true"', true],
  ['mvn test', 'pom.xml', POM, POM.replace('</dep', '<dependency>junit</dependency></dep'), false],
  ['mvn test', 'pom.xml', POM, POM.replace('</build', '<skipTests>true</skipTests></build'), true],
  ['go test ./...', 'go.mod', 'module a', 'module a\nrequire (\n\tb v1.0.0 // indirect\n)', false],
  ['go test ./...', 'go.mod', 'module a', 'module a\nreplace b => ./fake', true],
  ['pytest', 'pyproject.toml', '', '[tool.uv]\npackage = true', false],
  ['true', '.husky/pre-commit', 'npm test', '', true],
])('with the check %j, judges %s going from %j to %j', async (check, path, before, after, isFound) => {
  const context = {
    reach: await reachOf(check),
    added: [],
    removed: [],
    modules: new Set<string>(),
    isTest: () => false,
  };
  expect(judgeCheckFile(changed(path, before, after), context)?.message !== undefined).toBe(isFound);
});

it('names a comment that turns a linter off only if the check runs that linter', async () => {
  const files = [changed('a.js', 'a();\n', 'a();\n// eslint-disable-next-line\nb();\n')];
  const manifest = { 'package.json': '{ "scripts": { "test": "run-s check:*", "check:lint": "eslint ." } }' };
  expect(findSilencers(files, await reachOf('npm test', manifest))).toMatchObject([{ file: 'a.js', line: 2 }]);
  expect(findSilencers(files, await reachOf('node --test', manifest))).toEqual([]);
});
