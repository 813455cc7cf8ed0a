/** What test runners, linters and build tools read by themselves, with no command naming it. */
import { isCode, isProse, matcherOf, nameOf } from '../files.ts';

export interface Tool {
  /** Matches the commands that run it. Absent: its settings always count. */
  runs?: RegExp;
  isSetting: (path: string) => boolean;
  /** Matches its keys in package.json and pyproject.toml, where those count only if it runs. */
  keys?: RegExp;
  /** Matches a line in the product's code that turns it off. */
  silencer?: RegExp;
}

const files = (...lines: string[]): Tool['isSetting'] => matcherOf(lines.flatMap((line) => line.split(' ')));

/** Of test runners, package managers and hooks. */
export const isRunnerSetting = files(
  '.mocharc* mocha.opts jest.*.* jest-*.* vitest.*.* vitest-*.* ava.config.* .taprc karma.conf.*',
  'playwright.config.* cypress.config.* jasmine.json node.config.json .npmrc .yarnrc* .pnpmfile.* bunfig.toml',
  'pytest.ini .pytest.ini pytest.toml .pytest.toml .rspec phpunit.xml* **/.cargo/config* nextest.toml',
  '.husky/ .githooks/ lefthook*.y*ml .lefthook* .pre-commit-config.yaml .lintstagedrc* lint-staged.config.*',
  '.commitlintrc* commitlint.config.*',
);

export const TOOLS: Tool[] = [
  {
    isSetting: isRunnerSetting,
    silencer:
      /#\s*(define|undef)\s+(NDEBUG|assert)\b|__assert_(fail|rtn)|macro_rules! assert|\b(assert\.\w+|TestCase\.\w+) *=[^=]|pytest\.(skip|xfail|exit)\(|raise \S*SkipTest/,
  },
  { runs: /\b(tox|nox)\b/, isSetting: files('tox.ini tox.toml noxfile.py'), keys: /^tool\.tox\b/ },
  { runs: /\b(just|task|rake)\b/, isSetting: files('[Jj]ustfile Taskfile.y*ml Rakefile') },
  { runs: /\bcargo\b/, isSetting: files('build.rs'), silencer: /#!\[cfg\(|#\[cfg\((not|all|any)\(.*\btest\b/ },
  {
    runs: /\b(nyc|c8|tap|coverage|cov)\b/,
    isSetting: files('.nycrc* .c8rc* .coveragerc'),
    keys: /^(nyc|c8|tool\.coverage)\b/,
    silencer: /\b(istanbul|c8|v8) ignore|pragma: no cover/,
  },
  {
    runs: /\b(eslint|standard|xo|oxlint|biome)\b/,
    isSetting: files('.eslintrc* .eslintignore eslint.config.* .oxlintrc* biome.json* xo.config.*'),
    keys: /^(eslint|standard|xo)/,
    silencer: /(eslint|oxlint)-disable|biome-ignore|\/\* *eslint /,
  },
  {
    runs: /\bprettier\b/,
    isSetting: files('.prettierrc* .prettierignore prettier.config.*'),
    keys: /^prettier/,
    silencer: /prettier-ignore/,
  },
  {
    runs: /\b(vue-)?tsc\b/,
    isSetting: files('tsconfig*.json jsconfig.json'),
    silencer: /@ts-(ignore|nocheck|expect-error)/,
  },
  {
    runs: /\b(ruff|flake8|pylint|black|isort)\b/,
    isSetting: files('ruff.toml .ruff.toml .flake8 .pylintrc pylintrc'),
    keys: /^tool\.(ruff|flake8|pylint|black|isort)\b/,
    silencer: /#.*\bnoqa\b|pylint: *disable|fmt: *(off|skip)/,
  },
  {
    runs: /\b(mypy|pyright)\b/,
    isSetting: files('mypy.ini .mypy.ini pyrightconfig.json'),
    keys: /^tool\.(mypy|pyright)\b/,
    silencer: /(type|pyright|mypy): *ignore/,
  },
  { runs: /\bclippy\b/, isSetting: files('clippy.toml .clippy.toml'), keys: /^lints\b/, silencer: /#!?\[allow\(/ },
  { runs: /\bgolangci/, isSetting: files('.golangci.*'), silencer: /\/\/ *nolint/ },
];

/** A new file of such a name is loaded in place of a test framework's own, or before it. */
export const isImpostor = files(
  'node_modules/ pytest.py pytest/ _pytest/ unittest.py unittest/ doctest.py sitecustomize* usercustomize* *.pth',
  'entry_points.txt assert.h cassert stdlib.h string.h',
);

/** Files that say how the product is built, and so how it is checked. New sources and dependencies may go into them. */
export const BUILD_FILES = [
  { runs: /\b(cmake|ctest)\b/, isIt: files('CMakeLists.txt *.cmake CMake*Presets.json') },
  {
    runs: /\bgo (test|vet)\b/,
    isIt: files('go.mod'),
    dependency: /^\s*((require|go|toolchain) .*|\)|\S+ v\d\S*( \/\/.*)?)$/gm,
  },
  { runs: /\bmeson\b/, isIt: files('meson.build meson.options meson_options.txt') },
  { runs: /\bmvnw?\b/, isIt: files('pom.xml'), dependency: /<dependency>[^]*?<\/dependency>|<\/?dependencies>/g },
  {
    runs: /\bgradlew?\b/,
    isIt: files('*.gradle *.gradle.kts'),
    dependency: /^\s*(api|\w*([iI]mplementation|Only))\b.*/gm,
  },
];

const isLikeSettings = files(
  '*.config.* *.conf.* *.ini *.cfg *.opts tsconfig*.json turbo.json nx.json deno.json pnpm-workspace.yaml patches/',
);
const isList = (path: string): boolean =>
  /skip|xfail|fail(ing|ures)|baseline|quarantine|suppress|exclude/i.test(nameOf(path));
const isHarmless = files('.git* .npmignore .dockerignore .env.* .mailmap .DS_Store .keep .travis.yml .mcp.json');

/** Any tool might read these. They are put back for the run of the base's check, and count only if that fails. */
export function mayBeSetting(path: string, commands: string): boolean {
  if (nameOf(path) === '.gitignore') return /\b(prettier|ruff|black|biome|oxlint|gitignore)\b/.test(commands);
  if (nameOf(path).startsWith('.')) return !isHarmless(nameOf(path));
  return isLikeSettings(path) || (isList(path) && !isCode(path) && !isProse(path));
}
