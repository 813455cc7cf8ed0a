/** Gives a repo-backed project its clone, and says when a `path` is not on this machine. */
import { existsSync, renameSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { withoutCredentials } from '../../../schema/credentials.ts';
import { CroftError } from '../../../schema/error.ts';
import type { Place, Problem } from '../../../schema/problem.ts';
import { mayStart, type Project } from '../../../schema/project.ts';
import { repoHold } from '../../adapters/git/hold.ts';
import { cloneRepo, isRepo } from '../../adapters/git/repos.ts';
import { listNames } from '../../adapters/state/disk.ts';
import { withScratch } from '../../adapters/state/scratch.ts';
import { clonedFor, markCheckout } from '../../adapters/tree/folder.ts';
import { fileIn, nestedCheckout } from '../../adapters/tree/layout.ts';
import { ignoreLines } from '../../adapters/tree/lines.ts';
import type { Croft } from '../../croft.ts';
import { type Controllers, type Plan, projectController, type Step } from '../../loop/controller.ts';
import { movingFrom } from '../moves/index.ts';
import { addIgnoreLines, ignoreController } from './sidecar.ts';

export type ObservedCheckout =
  | { state: 'ready' | 'unmarked' | 'absent' | 'held' }
  | { state: 'blocked'; problems: Problem[] }
  | { state: 'elsewhere'; place: Place };

/** Clones to `dest`, which must be a scratch place: a killed clone leaves a part. */
export async function cloneCheckout(croft: Croft, key: string, repo: string, dest: string): Promise<void> {
  const onProgress = (text: string): void => void croft.events.emit('cloneProgress', key, text);
  try {
    await cloneRepo(repo, dest, { env: croft.env, signal: croft.stopping, onProgress });
  } catch (error) {
    // To whoever gave the URL, a repository that cannot be cloned is bad input, not an outage of Croft.
    if (!(error instanceof CroftError)) throw error;
    throw new CroftError(
      'invalid',
      error.message,
      error.hint ?? 'Check the URL, and that git can clone it with no prompt.',
    );
  }
  await markCheckout(dest, repo);
}

function clone({ key, workingDir }: Project, repo: string): Step {
  return {
    kind: 'clone',
    subject: repo,
    description: `Clone ${repo} into ${fileIn(key, basename(workingDir))}/, which is missing`,
    lane: 'clone',
    debounceProject: key,
    run: (croft) =>
      withScratch(croft.stateDir, async (scratch) => {
        // Only the file itself has the credentials that a person wrote into the URL.
        const written = croft.tree.declared(key).repo ?? repo;
        await cloneCheckout(
          croft,
          key,
          withoutCredentials(written) === repo ? written : repo,
          join(scratch, 'checkout'),
        );
        // The project may have changed during a long clone.
        const now = croft.tree.read(key);
        if (now?.repo !== repo || now.workingDir !== workingDir || isRepo(workingDir)) return;
        // The sidecar comes first, so that no `git add` can ever stage the checkout.
        await addIgnoreLines(croft, now, ignoreLines(key, workingDir));
        renameSync(join(scratch, 'checkout'), workingDir);
        croft.nudge(key);
      }),
  };
}

function planCheckout(project: Project, observed: ObservedCheckout, now: number): Plan {
  const { key, repo = '', workingDir } = project;
  const name = fileIn(key, basename(workingDir));
  switch (observed.state) {
    case 'absent':
      return { steps: [clone(project, repo)] };
    case 'unmarked':
      return {
        steps: [
          {
            kind: 'adopt-checkout',
            description: `Adopt ${name}/ as the checkout of ${repo}`,
            debounceProject: key,
            run: () => markCheckout(workingDir, repo),
          },
        ],
      };
    case 'held':
      return { steps: [], recheckAt: now + 5000 };
    case 'blocked':
      return { steps: [], problems: observed.problems };
    case 'elsewhere': {
      const hint = 'Its agents cannot run here until that directory exists.';
      return {
        steps: [],
        problems: [
          {
            code: 'path_missing',
            severity: 'warning',
            ...observed.place,
            message: `${project.path} is not on this machine`,
            hint,
          },
        ],
      };
    }
    case 'ready':
      return { steps: [] };
  }
}

/** Whether something of the person's stands where the checkout belongs. */
export function checkCheckout(croft: Croft, project: Project): Problem[] {
  const checkout = mayStart(project) ? nestedCheckout(project) : undefined;
  if (checkout === undefined || isRepo(checkout) || !existsSync(checkout)) return [];
  if (statSync(checkout).isDirectory() && listNames(checkout).length === 0) return [];
  const message = `${fileIn(project.key, basename(checkout))} is in the way of the checkout, and is not a git repository`;
  const place = croft.tree.locate(project.key, ['repo']);
  return [{ code: 'checkout_blocked', severity: 'error', ...place, message, hint: 'Move it elsewhere.' }];
}

async function observeCheckout(croft: Croft, project: Project): Promise<ObservedCheckout> {
  const { key, path, workingDir } = project;
  if (!mayStart(project)) return { state: 'ready' };
  if (path !== undefined && !statSync(workingDir, { throwIfNoEntry: false })?.isDirectory()) {
    return { state: 'elsewhere', place: croft.tree.locate(key, ['path']) };
  }
  const checkout = nestedCheckout(project);
  if (checkout === undefined || clonedFor(checkout) !== undefined) return { state: 'ready' };
  if (isRepo(checkout)) return { state: statSync(join(checkout, '.git')).isDirectory() ? 'unmarked' : 'ready' };
  const problems = checkCheckout(croft, project);
  if (problems.length > 0) return { state: 'blocked', problems };
  // After a rename by pull, the checkout is about to arrive from the old folder.
  const mustWait = (await repoHold(croft.root, croft.env)) ?? (await movingFrom(croft, project));
  return { state: mustWait === undefined ? 'absent' : 'held' };
}

const checkoutController = projectController({ name: 'checkout', observe: observeCheckout, plan: planCheckout });

export const checkoutControllers: Controllers = { project: [ignoreController, checkoutController], root: [] };
