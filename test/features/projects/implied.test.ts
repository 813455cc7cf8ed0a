import { expect, it } from 'vitest';
import { implyCommands } from '../../../reconciler/features/projects/implied.ts';
import { sandbox } from '../../support/sandbox.ts';

const manifest = (test: string, more = {}) => ({ 'package.json': JSON.stringify({ scripts: { test }, ...more }) });

it.for<[Record<string, string>, string | undefined, string | undefined]>([
  [{ ...manifest('mocha'), 'package-lock.json': '' }, 'npm ci', 'npm test'],
  [{ ...manifest('mocha'), 'pnpm-lock.yaml': '' }, 'pnpm install --frozen-lockfile', 'pnpm test'],
  [{ ...manifest('mocha'), 'yarn.lock': '', '.yarnrc.yml': '' }, 'yarn install --immutable', 'yarn test'],
  [{ ...manifest('mocha'), 'bun.lock': '' }, 'bun install --frozen-lockfile', 'bun run test'],
  [manifest('ava', { devDependencies: { ava: '1' } }), 'npm install --no-package-lock', 'npm test'],
  [{ 'package.json': '\uFEFF{ "scripts": { "test": "node --test" } }\r\n' }, undefined, 'npm test'],
  [manifest('echo "Error: no test specified" && exit 1'), undefined, undefined],
  [manifest('jest --watch'), undefined, undefined],
  [{ 'package.json': '{' }, undefined, undefined],
  [{ 'uv.lock': 'name = "pytest"\r\n', 'Cargo.toml': '' }, 'uv sync --frozen', 'uv run pytest && cargo test'],
  [{ 'go.mod': '', Makefile: 'test:\n' }, undefined, 'go test ./...'],
  [{ Makefile: 'test: all\n' }, undefined, 'make test'],
  [{ Makefile: 'test := 1\n' }, undefined, undefined],
])('reads %j as %s and %s', async ([files, setup, check]) => {
  const box = await sandbox({ init: false });
  for (const [file, text] of Object.entries(files)) box.write(file, text);
  expect(implyCommands(box.root)).toEqual({ setup, check });
});

it('takes the package manager of the monorepo that a package belongs to, and of no other folder above', async () => {
  const box = await sandbox({ init: false });
  const web = { 'web/package.json': manifest('mocha', { dependencies: { core: '1' } })['package.json'] };
  const mono = await box.repo('mono', { ...web, 'pnpm-lock.yaml': '', 'pnpm-workspace.yaml': '' });
  expect(implyCommands(`${mono}/web`)).toEqual({ setup: 'pnpm install --frozen-lockfile', check: 'pnpm test' });
  const other = await box.repo('other', { ...web, 'pnpm-lock.yaml': '' });
  expect(implyCommands(`${other}/web`).setup).toBe('npm install --no-package-lock');
});

it('writes them at a promotion, but leaves what the project has or inherits', async () => {
  const box = await sandbox({ settings: 'defaults: { tasks: { check: make ci } }' });
  const repo = await box.repo('lib', { ...manifest('mocha'), 'package-lock.json': '' });
  await box.croft('new', 'Bees');
  expect(await box.croft('promote', 'bees', repo)).toContain('worktree.setup is "npm ci" and tasks.check is "make ci"');
  await box.croft('new', 'Hens', '--repo', repo);
  for (const slug of ['bees', 'hens']) {
    expect(box.read(`${slug}/project.yaml`)).toContain('setup: npm ci');
    expect(box.read(`${slug}/project.yaml`)).not.toContain('check');
  }
});
