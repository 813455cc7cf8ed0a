/** Takes snapshots into .chats/ folders: any number of projects for the price of a few git commands. */

import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import PQueue from 'p-queue';
import { CroftError } from '../../../../schema/error.ts';
import type { Project } from '../../../../schema/project.ts';
import { unpackFiles, type WriteOut } from '../../../adapters/git/extract.ts';
import { listFiles } from '../../../adapters/git/objects.ts';
import { withScratch } from '../../../adapters/state/scratch.ts';
import { chatsDir } from '../../../adapters/tree/layout.ts';
import type { Croft } from '../../../croft.ts';
import {
  CHAT_INDEX_FILE,
  isBookkeeping,
  isInUse,
  mergeChats,
  type MergeOptions,
  STAGED_PREFIX,
} from '../../chats/index.ts';
import { groupEntries, type SnapshotEntry, snapshotFolder } from './layout.ts';
import { digestOf, marksIn, readRestored, sourcesToTake, writeReceipt } from './receipt.ts';
import { isForgotten, type Source, type Sources } from './sources.ts';
import { fileMerger } from './three-way.ts';

const MAX_MARKS = 5000;

interface Take {
  source: Source;
  stored: SnapshotEntry[];
  /** Those that the folder has not taken in before. */
  wanted: SnapshotEntry[];
}

interface Refill {
  project: Project;
  sources: Source[];
  receipt: Set<string> | undefined;
  takes: Take[];
}

async function listTakes(croft: Croft, refills: Refill[], { forgotten }: Sources): Promise<void> {
  const all = refills.flatMap(({ takes, receipt }) => {
    const marks = marksIn(receipt);
    const versions = new Set(marks.values());
    return takes.map((take) => ({ take, marks, versions }));
  });
  for (const commit of new Set(all.map(({ take }) => take.source.commit))) {
    const byFolder = new Map(
      all.filter(({ take }) => take.source.commit === commit).map((each) => [each.take.source.folder, each]),
    );
    for (const entry of groupEntries(await listFiles(croft, commit, [...byFolder.keys()].map(snapshotFolder)))) {
      const owner = byFolder.get(entry.key);
      if (!owner || isBookkeeping(entry.name) || isForgotten(forgotten, entry.name)) continue;
      owner.take.stored.push(entry);
      const [slot, version] = digestOf(owner.take.source, entry);
      // A machine that goes back to an earlier version has news too.
      const isKnown = owner.marks.has(slot) ? owner.marks.get(slot) === version : owner.versions.has(version);
      if (entry.name === CHAT_INDEX_FILE || !isKnown) owner.take.wanted.push(entry);
    }
  }
}

/** Gives the error of each project that failed, by key. The others are refilled all the same. */
export async function refillChats(croft: Croft, projects: Project[], all: Sources): Promise<Map<string, unknown>> {
  const refills = projects.map((project): Refill => {
    const sources = all.byKey.get(project.key) ?? [];
    const takes = sourcesToTake(project, sources).map((source) => ({ source, stored: [], wanted: [] }));
    return { project, sources, takes, receipt: readRestored(project) };
  });
  await listTakes(croft, refills, all);

  const failures = new Map<string, unknown>();
  await withScratch(croft.stateDir, async (scratch) => {
    const parts = refills.flatMap(({ takes }) => takes.flatMap(({ wanted }) => wanted.flatMap((entry) => entry.parts)));
    const writeOut = await unpackFiles(croft, parts, scratch);
    const tasks = refills.map((refill) => async () => {
      await refillOne(croft, refill, writeOut).catch((error: unknown) => failures.set(refill.project.key, error));
    });
    await new PQueue({ concurrency: 8 }).addAll(tasks);
  });
  return failures;
}

async function takeIn(
  croft: Croft,
  project: Project,
  entries: SnapshotEntry[],
  writeOut: WriteOut,
  options: MergeOptions,
): Promise<void> {
  // Inside .chats/, so that a whole file can be renamed into place and git never sees a part.
  const staging = join(chatsDir(project), STAGED_PREFIX);
  if (!existsSync(project.dir)) throw new CroftError('not_found', `${project.dir} is gone`);
  rmSync(staging, { recursive: true, force: true });
  const again: SnapshotEntry[] = [];
  try {
    for (const entry of entries) {
      const file = join(chatsDir({ dir: staging }), entry.name);
      if (existsSync(file)) again.push(entry);
      else await writeOut(entry.parts, file);
    }
    await mergeChats(croft.chats, staging, project.dir, options);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  if (again.length > 0) await takeIn(croft, project, again, writeOut, options);
}

async function refillOne(
  croft: Croft,
  { project, sources, receipt, takes }: Refill,
  writeOut: WriteOut,
): Promise<void> {
  const follow = receipt !== undefined && !(await isInUse(croft, project.key));
  const taken = sources.filter((source) => !takes.some((take) => take.source === source));
  // `git clean` may be at work meanwhile. It then takes this file too, and with no receipt the next pass begins again.
  const witness = join(chatsDir(project), `${STAGED_PREFIX}-witness`);
  // Not recursive: a project that was deleted meanwhile must not come back.
  if (!existsSync(chatsDir(project))) mkdirSync(chatsDir(project));
  writeFileSync(witness, '');
  try {
    for (const { source, wanted } of takes) {
      await takeIn(croft, project, wanted, writeOut, {
        foreign: !source.own,
        follow,
        mergeFile: fileMerger(croft, source, [...taken]),
      });
      taken.push(source);
    }
    // Marks of snapshots that have not changed are kept, up to a bound: a lost one only repeats work.
    const fresh = new Map(takes.flatMap(({ source, stored }) => stored.map((entry) => digestOf(source, entry))));
    const marks = [...fresh, ...[...marksIn(receipt)].filter(([slot]) => !fresh.has(slot))];
    const isWhole = existsSync(witness) && (receipt === undefined || readRestored(project) !== undefined);
    if (isWhole) writeReceipt(project, sources, marks.slice(0, MAX_MARKS));
  } finally {
    rmSync(witness, { force: true });
  }
  croft.nudge(project.key);
}
