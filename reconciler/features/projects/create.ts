import { existsSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { withoutCredentials } from '../../../schema/credentials.ts';
import { dayOf } from '../../../schema/dates.ts';
import { CroftError, hasCode } from '../../../schema/error.ts';
import { parseInput } from '../../../schema/issues.ts';
import { ROOT_SLUG, slugOf } from '../../../schema/names.ts';
import type { ProjectFile } from '../../../schema/project-file.ts';
import { createRequest, makeSlug, newSlug } from '../../../schema/project-input.ts';
import type { Project } from '../../../schema/project.ts';
import { checkoutName } from '../../../schema/repo.ts';
import { enclosingRepos } from '../../adapters/git/ignored.ts';
import { withScratch } from '../../adapters/state/scratch.ts';
import { editYaml } from '../../adapters/tree/edit.ts';
import { pathFault, resolvePath } from '../../adapters/tree/facts.ts';
import { fileIn, PROJECT_FILE } from '../../adapters/tree/layout.ts';
import { projectSeeds } from '../../adapters/tree/seeds.ts';
import type { Croft } from '../../croft.ts';
import { clearName } from '../backup/index.ts';
import { commitWritten, noteWrite } from '../commits/index.ts';
import { cloneCheckout } from '../worktrees/index.ts';
import { editsFor, implyCommands } from './implied.ts';
import { noteUnsavedCredentials } from './unsaved-credentials.ts';

function taken(slug: string): CroftError {
  return new CroftError('exists', `"${slug}" already exists`, 'Choose another name, or give a slug.');
}

async function chooseSlug(name: string): Promise<string> {
  const slug = await makeSlug(name);
  if (slug === '')
    throw new CroftError('invalid', `The name "${name}" has no letter or digit to make a slug of`, 'Give a slug too.');
  return parseInput(newSlug, slug);
}

function checkPath(croft: Croft, path: string): void {
  const dir = resolvePath(path, croft.home);
  const fault =
    pathFault(dir, croft.root) ??
    (statSync(dir, { throwIfNoEntry: false })?.isDirectory() ? undefined : 'is not a directory');
  if (fault !== undefined)
    throw new CroftError(
      'invalid',
      `${path} ${fault}`,
      'Name an existing directory of your own, outside the workspace.',
    );
  const user = croft.tree.all().find(({ workingDir }) => workingDir === dir);
  if (user) throw new CroftError('exists', `${path} is already the directory of "${slugOf(user.key)}"`);
}

/**
 * The folder is built aside and enters the tree by one rename: of racing creates one wins, and a failure leaves
 * nothing. `keys` are further values for its project.yaml, which the caller vouches for.
 */
export async function createProject(croft: Croft, request: unknown, keys: ProjectFile = {}): Promise<Project> {
  const { name, summary = '', repo, path, ...given } = parseInput(createRequest, request);
  const slug = given.slug ?? (await chooseSlug(name));
  const dir = join(croft.root, slug);
  if (existsSync(dir)) throw taken(slug);
  if (path !== undefined) checkPath(croft, path);

  const today = dayOf(croft.now());
  const seeds = projectSeeds({
    name,
    slug,
    status: 'active',
    domain: [],
    visibility: 'private',
    started: today,
    updated: today,
    summary,
    repo: repo && withoutCredentials(repo),
    path,
    ...keys,
  });
  await withScratch(croft.stateDir, async (scratch) => {
    const staged = join(scratch, slug);
    mkdirSync(staged);
    let checkout = path === undefined ? undefined : resolvePath(path, croft.home);
    if (repo !== undefined && checkout === undefined) {
      checkout = join(staged, checkoutName(repo));
      await cloneCheckout(croft, slug, repo, checkout);
    }
    if (checkout !== undefined && enclosingRepos(checkout).length > 0) {
      const { worktree, tasks } = croft.tree.settings.defaults;
      const edits = editsFor(implyCommands(checkout), { setup: worktree?.setup, check: tasks?.check });
      seeds[PROJECT_FILE] = editYaml(fileIn(slug), seeds[PROJECT_FILE] ?? '', edits);
    }
    for (const [file, text] of Object.entries(seeds)) await writeFile(join(staged, file), text, { flush: true });
    croft.stopping.throwIfAborted();
    // One of this name may have been removed by hand.
    if (!existsSync(dir)) await clearName(croft, slug, seeds[PROJECT_FILE] ?? '');
    try {
      renameSync(staged, dir);
    } catch (error) {
      throw hasCode(error, 'ENOTEMPTY', 'EEXIST', 'ENOTDIR') ? taken(slug) : error;
    }
  });
  for (const [file, after] of Object.entries(seeds))
    await noteWrite(croft, { file: join(dir, file), before: undefined, after, message: `Create ${slug}` });
  await commitWritten(croft);
  croft.nudge(slug);
  return noteUnsavedCredentials(croft, croft.tree.require(slug), repo);
}

export async function previewSlug({ root }: Croft, name: string): Promise<{ slug: string; taken: boolean }> {
  const slug = await makeSlug(name);
  return { slug, taken: slug === ROOT_SLUG || (slug !== '' && existsSync(join(root, slug))) };
}
