/** Refills a missing .chats/ from the snapshots, and takes in what other machines have added. */
import { mkdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { handleOf } from '../../../../schema/names.ts';
import type { Project } from '../../../../schema/project.ts';
import type { Croft } from '../../../croft.ts';
import { extractFiles, listFiles, type StoredFile } from '../../../git/objects.ts';
import { FAILURE_KEPT_MS } from '../../../git/stamp.ts';
import { withLock } from '../../../state/files.ts';
import { CHAT_INDEX_FILE } from '../../../tree/chat-index.ts';
import { chatsDir } from '../../../tree/layout.ts';
import { isInUse } from '../../agents/sessions.ts';
import { type Plan, projectController } from '../../controller.ts';
import { mergeChats, type MergeOptions } from './merge.ts';
import { readReceipt, sourcesToTake, writeReceipt } from './receipt.ts';
import { isTranscript } from './scan.ts';
import { readSources, type Source } from './sources.ts';

const MAX_ROUNDS = 3;

export async function chatsToRestore(croft: Croft, project: Project): Promise<Source[]> {
  return project.orphaned ? [] : sourcesToTake(project, (await readSources(croft)).byKey.get(project.key));
}

export async function restoreChats(croft: Croft, project: Project): Promise<void> {
  await withLock(join(croft.stateDir, 'backup', `restore-${handleOf(project.key)}`), async () => {
    const all = (await readSources(croft, { fresh: true })).byKey.get(project.key) ?? [];
    const sources = sourcesToTake(project, all);
    const wiped = readReceipt(project) === undefined;
    if (sources.length === 0) return;
    for (const source of sources) await takeSource(croft, project, source, wiped);
    writeReceipt(project, all);
  });
  croft.nudge(project.key);
}

async function takeSource(croft: Croft, project: Project, { tree, own }: Source, wiped: boolean): Promise<void> {
  const sizeOf = (path: string): number | undefined =>
    statSync(join(chatsDir(project), path), { throwIfNoEntry: false })?.size;
  const isMissing = ({ path }: StoredFile): boolean => sizeOf(path) === undefined;
  const mayHaveMore = ({ path, size }: StoredFile): boolean =>
    path === CHAT_INDEX_FILE || (isTranscript(path) && (wiped || size > (sizeOf(path) ?? 0)));

  const stored = await listFiles(croft, tree);
  const options = { foreign: !own, wiped, follow: !wiped && !(await isInUse(croft, project.key)) };
  let files = stored.filter((file) => isMissing(file) || mayHaveMore(file));
  // `git clean` may still be at work in the folder, so look again for what is missing.
  for (let round = 0; round < MAX_ROUNDS && files.length > 0; round++) {
    await takeFiles(croft, project, files, options);
    files = stored.filter(isMissing);
  }
}

async function takeFiles(croft: Croft, project: Project, files: StoredFile[], options: MergeOptions): Promise<void> {
  // Inside .chats/, so that a whole file can be renamed into place and git never sees a part.
  const staging = join(chatsDir(project), '.incoming');
  // Not recursive: a project that was deleted meanwhile must not come back.
  if (!statSync(chatsDir(project), { throwIfNoEntry: false })) mkdirSync(chatsDir(project));
  rmSync(staging, { recursive: true, force: true });
  try {
    await extractFiles(croft, files, chatsDir({ dir: staging }));
    await mergeChats(staging, project.dir, options);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

/** Undefined sources: git failed. That is shown once, on the root, and not on every project. */
function planRestore(project: Project, sources: Source[] | undefined, now: number): Plan {
  if (sources === undefined) return { steps: [], recheckAt: now + FAILURE_KEPT_MS };
  if (sources.length === 0) return { steps: [] };
  const description = `Restore the chats of ${handleOf(project.key)} from the backup`;
  return { steps: [{ description, run: (croft) => restoreChats(croft, project) }] };
}

export const restoreController = projectController({
  name: 'restore',
  observe: async (croft, project) => {
    const readable = await readSources(croft).then(Boolean, () => false);
    return readable ? chatsToRestore(croft, project) : undefined;
  },
  plan: planRestore,
});
