/** The folders of a confined run's policy. */
import { existsSync, mkdirSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { isSecretFile } from '../../../schema/credentials.ts';
import { ROOT_KEY } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { readConfig, valueOf } from '../../adapters/git/config.ts';
import { sharedPath } from '../../adapters/git/paths.ts';
import { isRepo } from '../../adapters/git/repos.ts';
import type { Repo } from '../../adapters/git/run.ts';
import { listGitlinks } from '../../adapters/git/status.ts';
import type { Policy } from '../../adapters/shell/policy.ts';
import { isInside, listNames } from '../../adapters/state/disk.ts';
import { resolvePath } from '../../adapters/tree/facts.ts';
import * as layout from '../../adapters/tree/layout.ts';
import { gitDirOf } from '../../adapters/tree/root.ts';
import type { Croft } from '../../croft.ts';
import { type Assignment, isIsolated, repoDirOf, worktreeRepoOf } from '../worktrees/index.ts';

export type Folders = Pick<Policy, 'write' | 'read' | 'hide' | 'protect' | 'unlinked'>;

const CLAUDE_DIR = '.claude';
const ROOT_NOTES = [layout.OVERVIEW_FILE, layout.CHANGELOG_FILE, layout.CLAUDE_FILE];

/** What tells git, which runs outside, where each repository in a working tree is and where it comes from. */
async function gitFiles(repo: Repo): Promise<string[]> {
  const files = [join(repo.root, '.git')];
  for (const path of await listGitlinks(repo)) {
    const root = join(repo.root, path);
    files.push(join(repo.root, '.gitmodules'), ...(isRepo(root) ? await gitFiles({ ...repo, root }) : [root]));
  }
  return [...new Set(files)];
}

/** Croft's git runs the hooks of the person's checkout. With husky, they go on to scripts in the folder above theirs. */
async function checkoutFiles(repo: Repo): Promise<string[]> {
  const hooks = valueOf(await readConfig(repo), 'core.hookspath');
  const own =
    hooks === undefined || isAbsolute(hooks) || hooks.startsWith('~')
      ? []
      : [join(repo.root, hooks.replace(/\/_$/, ''))];
  return [...(await gitFiles(repo)), ...own];
}

/** In a folder that other agents start in too, what would run there. Folders are made, since only those can be mounted. */
function sharedFiles(project: Project, dir: string): string[] {
  const tasks = dir === project.dir ? layout.tasksDir(project) : undefined;
  const folders = [join(dir, CLAUDE_DIR), ...(tasks === undefined ? [] : [tasks])];
  for (const folder of folders) mkdirSync(folder, { recursive: true });
  const files = ['.git', layout.MCP_FILE, ...(dir === project.dir ? [layout.PROJECT_FILE] : [])];
  return [...folders, ...files.map((name) => join(dir, name))];
}

/** Any other folder of the root is a project, or would become one with a project.yaml. */
function rootFiles({ root }: Croft): string[] {
  return listNames(root)
    .filter((name) => name.startsWith('_') || ROOT_NOTES.includes(name))
    .map((name) => join(root, name));
}

async function whereItWorks(croft: Croft, assignment: Assignment): Promise<Omit<Folders, 'hide'>> {
  const { project, dir } = assignment;
  const repoDir = repoDirOf(project);
  const notes = project.key === ROOT_KEY ? rootFiles(croft) : [project.dir, project.contentDir];
  const read = [...notes, ...(repoDir === undefined ? [] : [repoDir, sharedPath(repoDir)])];
  if (isIsolated(assignment)) {
    const worktree = worktreeRepoOf(croft, assignment);
    return { write: [worktree.root], read, protect: await gitFiles(worktree), unlinked: [] };
  }
  if (dir !== project.workingDir) return { write: [dir], read, protect: sharedFiles(project, dir), unlinked: [] };
  if (dir === croft.root) return { write: notes, read: [], protect: [], unlinked: [] };
  const write = [...new Set([project.dir, dir])];
  const inCheckout = repoDir === undefined ? [] : await checkoutFiles({ root: repoDir, env: croft.env });
  return {
    write,
    read,
    protect: [...write.flatMap((each) => sharedFiles(project, each)), ...inCheckout],
    unlinked: write,
  };
}

export async function foldersOf(croft: Croft, assignment: Assignment): Promise<Folders> {
  const { project } = assignment;
  const own = await whereItWorks(croft, assignment);
  const { read, write } = project.sandbox;
  const others = croft.tree
    .all()
    .flatMap(({ path, workingDir }) => (path === undefined ? [] : workingDir))
    .filter((dir) => ![...own.read, ...own.write].some((each) => isInside(each, dir)));
  // A worktree gets those of the person's secrets that .worktreeinclude lists, and no others.
  const secrets = [project.dir, project.workingDir]
    .filter((dir) => !own.write.includes(dir))
    .flatMap((dir) =>
      listNames(dir)
        .filter(isSecretFile)
        .map((name) => join(dir, name)),
    );
  const hide = [
    [croft.root, gitDirOf(croft.root), layout.chatsDir(project), join(project.dir, layout.WORK_DIR)],
    croft.claudes().map(({ home }) => home),
    others,
    secrets,
  ].flat();
  const named = (paths: string[]): string[] => paths.map((path) => resolvePath(path, croft.home));
  for (const path of named(write)) if (!existsSync(path)) mkdirSync(path, { recursive: true });
  return {
    ...own,
    write: [...own.write, ...named(write)],
    read: [...own.read, join(layout.chatsDir(project), 'attachments'), ...named(read)],
    hide,
  };
}
