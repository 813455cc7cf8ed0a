/** Keeps chats, worktrees and checkouts out of the data repo. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { slugOf } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { repoHold } from '../../adapters/git/hold.ts';
import { readText } from '../../adapters/state/disk.ts';
import { changeFile } from '../../adapters/tree/change-file.ts';
import { fileIn, IGNORE_FILE, nestedCheckout } from '../../adapters/tree/layout.ts';
import { ignoreLines, missingLines, withIgnored } from '../../adapters/tree/lines.ts';
import type { Croft } from '../../croft.ts';
import { type Plan, projectController } from '../../loop/controller.ts';
import { noteWrite } from '../commits/index.ts';

const STILL_MS = 1000;

export async function addIgnoreLines(croft: Croft, project: Project, lines: string[]): Promise<void> {
  const change = await changeFile(croft.stateDir, join(project.dir, IGNORE_FILE), (text) => withIgnored(text, lines));
  await noteWrite(croft, { ...change, message: `Keep local files of ${slugOf(project.key)} out of git` });
}

export interface ObservedIgnore {
  text: string | undefined;
  /** A merge or rebase is under way, and a new file could stand in its way. */
  repoHeld: boolean;
  /** Files are coming or going, as in a checkout or an `rm -r`, and the sidecar may be one of them. */
  inFlux: boolean;
}

function lacking(project: Project, text: string | undefined): string[] {
  // What a broken or vanished file says of `repo` cannot be relied on.
  if (project.orphaned || project.held !== undefined) return [];
  return missingLines(text, ignoreLines(project.key, nestedCheckout(project)));
}

export function planIgnore(project: Project, { text, repoHeld, inFlux }: ObservedIgnore, now: number): Plan {
  const lines = lacking(project, text);
  if (lines.length === 0) return { steps: [] };
  if (repoHeld) return { steps: [], recheckAt: now + 5000 };
  if (inFlux) return { steps: [], recheckAt: now + STILL_MS };
  const description = `Add ${lines.join(' ')} to ${fileIn(project.key, IGNORE_FILE)}, so that git leaves them out`;
  const run = (croft: Croft): Promise<void> => addIgnoreLines(croft, project, lines);
  return { steps: [{ kind: 'ignore', description, run, debounceProject: project.key }] };
}

export const ignoreController = projectController({
  name: 'ignore',
  async observe(croft, project, { isLast }): Promise<ObservedIgnore> {
    const text = readText(join(project.dir, IGNORE_FILE));
    if (lacking(project, text).length === 0) return { text, repoHeld: false, inFlux: false };
    const repoHeld = (await repoHold(croft.root, croft.env)) !== undefined;
    const changedAt = statSync(project.dir, { throwIfNoEntry: false })?.ctimeMs ?? Date.now();
    return { text, repoHeld, inFlux: !isLast && Math.abs(Date.now() - changedAt) < STILL_MS };
  },
  plan: planIgnore,
});
