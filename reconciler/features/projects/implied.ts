/** The `setup` and the check that a repository plainly implies. Where there is doubt, there is none. */
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { enclosingRepos } from '../../adapters/git/ignored.ts';
import { readText } from '../../adapters/state/disk.ts';
import type { Edit } from '../../adapters/tree/edit.ts';

export interface Implied {
  setup?: string;
  check?: string;
}

const NODE_MANAGERS = [
  { lockfiles: ['pnpm-lock.yaml'], name: 'pnpm', setup: 'pnpm install --frozen-lockfile' },
  { lockfiles: ['bun.lock', 'bun.lockb'], name: 'bun', setup: 'bun install --frozen-lockfile' },
  { lockfiles: ['.yarnrc.yml'], name: 'yarn', setup: 'yarn install --immutable' },
  { lockfiles: ['yarn.lock'], name: 'yarn', setup: 'yarn install --frozen-lockfile' },
  { lockfiles: ['package-lock.json', 'npm-shrinkwrap.json'], name: 'npm', setup: 'npm ci' },
];

const names = z.record(z.string(), z.unknown()).default({});
const manifestSchema = z.object({
  scripts: names,
  dependencies: names,
  devDependencies: names,
  workspaces: z.unknown().optional(),
});

function readManifest(dir: string): z.infer<typeof manifestSchema> | undefined {
  try {
    return manifestSchema.parse(JSON.parse(readText(join(dir, 'package.json'))?.trim() ?? ''));
  } catch {
    // It is missing, or so broken that npm would not run either.
    return undefined;
  }
}

/** A package of a monorepo has its lockfile further up. The nearest comes first. */
function foldersUpToTop(dir: string): string[] {
  const [top = dir] = enclosingRepos(dir);
  return dir === top || dirname(dir) === dir ? [dir] : [dir, ...foldersUpToTop(dirname(dir))];
}

function forNode(dir: string): Implied | undefined {
  const manifest = readManifest(dir);
  if (!manifest) return undefined;
  const { scripts, dependencies, devDependencies } = manifest;
  const [manager] = foldersUpToTop(dir).flatMap((folder) =>
    NODE_MANAGERS.filter(({ lockfiles }) => lockfiles.some((file) => existsSync(join(folder, file)))).filter(
      () => folder === dir || existsSync(join(folder, 'pnpm-workspace.yaml')) || readManifest(folder)?.workspaces,
    ),
  );
  const hasPackages = Object.keys({ ...dependencies, ...devDependencies }).length > 0;
  const hasTests = typeof scripts.test === 'string' && !/no test specified|--watch\b(?!=false)/.test(scripts.test);
  // "bun test" is Bun's own runner, and not the script.
  const test = manager?.name === 'bun' ? 'bun run test' : `${manager?.name ?? 'npm'} test`;
  return {
    setup: manager?.setup ?? (hasPackages ? 'npm install --no-package-lock' : undefined),
    check: hasTests ? test : undefined,
  };
}

function forPython(dir: string): Implied | undefined {
  const manager = ['uv', 'poetry'].find((name) => existsSync(join(dir, `${name}.lock`)));
  if (manager === undefined) return undefined;
  const hasPytest = /^name = "pytest"\s*$/m.test(readText(join(dir, `${manager}.lock`)) ?? '');
  return {
    setup: manager === 'uv' ? 'uv sync --frozen' : 'poetry install',
    check: hasPytest ? `${manager} run pytest` : undefined,
  };
}

export function implyCommands(dir: string): Implied {
  const found = [
    forNode(dir),
    forPython(dir),
    existsSync(join(dir, 'Cargo.toml')) ? { check: 'cargo test' } : undefined,
    existsSync(join(dir, 'go.mod')) ? { check: 'go test ./...' } : undefined,
  ].filter((each): each is Implied => each !== undefined);
  const all = (key: keyof Implied): string | undefined =>
    found.flatMap((each) => each[key] ?? []).join(' && ') || undefined;
  const hasMakeTest = /^test\s*:(?!=)/m.test(readText(join(dir, 'Makefile')) ?? '');
  return { setup: all('setup'), check: all('check') ?? (hasMakeTest ? 'make test' : undefined) };
}

/** The edits of project.yaml that set those of them that are not set or inherited yet. */
export function editsFor({ setup, check }: Implied, known: Implied): Edit[] {
  return [
    ...(setup === undefined || known.setup !== undefined ? [] : [{ path: ['worktree', 'setup'], value: setup }]),
    ...(check === undefined || known.check !== undefined ? [] : [{ path: ['tasks', 'check'], value: check }]),
  ];
}
