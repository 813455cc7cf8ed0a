/** An old branch has no sidecar .gitignore, and `git add -A` there would stage chats and checkouts. */
import { join, relative } from 'node:path';
import type { Project } from '../../../schema/project.ts';
import { excludeFile, readExcluded, updateExcluded } from '../../adapters/git/exclude.ts';
import { isRepo } from '../../adapters/git/repos.ts';
import { cachedReads } from '../../adapters/state/cache.ts';
import { stampOf } from '../../adapters/state/stamp.ts';
import { CHATS_DIR, nestedCheckout, WORK_DIR } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { type Plan, projectController, rootController } from '../../loop/controller.ts';

// No line ends in "/", which would not match a link. Pulled elsewhere, a committed link replaces the folder of its name.
const ANY_DEPTH = [CHATS_DIR, WORK_DIR];

function checkoutLines(croft: Croft, project: Project): string[] {
  const checkout = nestedCheckout(project);
  return checkout === undefined ? [] : [`/${relative(croft.root, checkout)}`];
}

/** A line outlives its project for as long as the checkout is there. */
function wantedLines(croft: Croft, present: string[]): string[] {
  const lines = new Set(croft.tree.all().flatMap((project) => checkoutLines(croft, project)));
  for (const line of present.map((each) => each.replace(/\/$/, '')))
    if (!lines.has(line) && isRepo(join(croft.root, line))) lines.add(line);
  return [...ANY_DEPTH, ...[...lines].filter((line) => line.startsWith('/')).sort()];
}

export async function mirrorExcludes(croft: Croft): Promise<void> {
  await updateExcluded(croft.root, (present) => wantedLines(croft, present));
}

const cached = cachedReads<Set<string>>();

function presentLines({ root }: Croft): Promise<Set<string>> {
  return cached(root, stampOf([excludeFile(root)]), async () => new Set(readExcluded(root)));
}

function planMirror(stale: boolean, what: string): Plan {
  const description = `Mirror ${what} into .git/info/exclude`;
  return { steps: stale ? [{ kind: 'exclude', description, run: mirrorExcludes }] : [] };
}

/** Part of the project's own pass, so that its line is there before its checkout is. */
export const excludeController = projectController({
  name: 'exclude',
  observe: async (croft, project) => {
    const [line] = checkoutLines(croft, project);
    return line !== undefined && !(await presentLines(croft)).has(line);
  },
  plan: ({ key }, missing) => planMirror(missing, `the checkout of ${key}`),
});

export const staleExcludesController = rootController({
  name: 'excludes',
  observe: async (croft) => {
    const present = [...(await presentLines(croft))];
    return wantedLines(croft, present).join('\n') !== present.join('\n');
  },
  plan: (stale) => planMirror(stale, 'the ignored folders'),
});
