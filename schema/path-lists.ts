/** The defaults of `tasks.tests` and `tasks.protect`, in the syntax of .gitignore. */

const words = (...lines: string[]): string[] => lines.flatMap((line) => line.split(' '));

export const DEFAULT_TESTS = words(
  '[Tt]est/ [Tt]ests/ spec/ specs/ e2e/ cypress/ /t/ *.Tests/ *[_-]tests/ *[a-z]Tests/ __tests__/',
  'test.* tests.* *.test.* *.spec.* *.test-d.* test[_-]* *[_-]test.* *[_-]tests.* *[_-]spec.* *.bats *.feature',
  '*Test.* *Tests.* *.cy.* *.e2e.* *.t conftest.py setupTests.* *.setup.* test[Uu]til* test[Hh]elper*',
  'fixtures/ __fixtures__/ testdata/ testutil/ testutils/ __mocks__/',
  '__snapshots__/ snapshots/ golden/ expected/ *.snap *.snapshot *.golden *.expected expected.* expected[_-]*',
  '!.github/**',
);

export const DEFAULT_PROTECT = words(
  '.github/workflows/ .github/actions/ .gitlab-ci.yml .circleci/ .buildkite/ .woodpecker* .forgejo/ .gitea/ .ci/',
  'Jenkinsfile azure-pipelines.yml bitbucket-pipelines.yml .travis.yml CODEOWNERS',
  'CLAUDE.md CLAUDE.local.md AGENTS.md GEMINI.md copilot-instructions.md .cursorrules',
  '.claude/ .codex/ .cursor/ .agents/ .opencode/ opencode.json .mcp.json',
  '.gitattributes .gitmodules .lfsconfig .worktreeinclude .envrc .vscode/tasks.json',
);
