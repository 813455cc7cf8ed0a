/** Writes refs/croft/chats. A file leaves it when its project is deleted or renamed, never for being missing. */

import { join } from 'node:path';
import { slugOf } from '../../../../schema/names.ts';
import type { Project } from '../../../../schema/project.ts';
import { isTranscript } from '../../../adapters/engine/chat-files.ts';
import { retryLocked } from '../../../adapters/git/errors.ts';
import {
  commitTree,
  editTree,
  listFiles,
  storeFiles,
  storeText,
  type TreeEdit,
} from '../../../adapters/git/objects.ts';
import { isAncestor, moveOwnRef } from '../../../adapters/git/refs.ts';
import { CHATS_REF } from '../../../adapters/git/snapshots.ts';
import { withLock } from '../../../adapters/state/lock.ts';
import { withScratch } from '../../../adapters/state/scratch.ts';
import type { Croft } from '../../../croft.ts';
import { familyOf } from '../../chats/index.ts';
import { type Endings, formatEndings, joinEndings, lifeOf, pastFolder } from '../../identity/index.ts';
import { ENDINGS_FILE, FORGOTTEN_FILE, groupEntries, placeInSnapshot, type SnapshotEntry } from './layout.ts';
import { isKeptPrivate, notePrivacy } from './privacy.ts';
import { purged, purgeOwn } from './purge.ts';
import { readRestored, writeReceipt } from './receipt.ts';
import { readRecords, type Records, writeRecords } from './records.ts';
import { isForgotten, readSources, type Sources } from './sources.ts';
import { stageChats, type Staged } from './stage.ts';
import { type ChatBackupState, chatBackupState } from './state.ts';

function withSnapshots(croft: Croft, task: (sources: Sources) => Promise<void>): Promise<void> {
  return withLock(join(croft.stateDir, 'backup', 'snapshot'), () =>
    retryLocked(async () => task(await purgeOwn(croft, await readSources(croft)))),
  );
}

const removal = (path: string): TreeEdit => ({ path, oid: undefined });
const pathsOf = (entries: SnapshotEntry[]): string[] => entries.flatMap(({ parts }) => parts.map(({ path }) => path));

function movesOf(entries: SnapshotEntry[], folder: string): TreeEdit[] {
  return entries.flatMap(({ key, parts }) =>
    parts.flatMap(({ path, oid }) => [removal(path), { path: folder + path.slice(key.length), oid }]),
  );
}

async function listStored(croft: Croft, { tip, unmerged }: Sources): Promise<Map<string, SnapshotEntry[]>> {
  const base = tip ?? unmerged[0];
  const byKey = new Map<string, SnapshotEntry[]>();
  for (const entry of groupEntries(base === undefined ? [] : await listFiles(croft, base))) {
    if (!byKey.get(entry.key)?.push(entry)) byKey.set(entry.key, [entry]);
  }
  return byKey;
}

async function listDue(croft: Croft, projects: Project[], sources: Sources): Promise<ChatBackupState[]> {
  const due: ChatBackupState[] = [];
  for (const project of projects) {
    await notePrivacy(croft, project);
    const backupState = await chatBackupState(croft, project, sources);
    const isRetry = backupState.state === 'saved' && backupState.skipped.length > backupState.scan.skipped.length;
    if (backupState.state === 'due' || (isRetry && project.backup.chats && !(await isKeptPrivate(croft, project))))
      due.push(backupState);
  }
  return due;
}

/** One commit for all of `projects` whose chats have changed. */
export async function snapshotChats(croft: Croft, projects: Project[]): Promise<void> {
  await withSnapshots(croft, async (sources) => {
    const due = await listDue(croft, projects, sources);
    if (due.length === 0 && (sources.tip === undefined || sources.unmerged.length === 0)) return;
    for (const { project } of due) if (!sources.byKey.has(project.key)) writeReceipt(project, []);
    const stored = await listStored(croft, sources);
    const records = new Map(await readRecords(croft, sources.tip));

    const edits = await withScratch(croft.stateDir, async (scratch) => {
      const all: Staged[] = [];
      for (const backupState of due) {
        const { project, scan } = backupState;
        const files = scan.files.filter(({ name }) => !isForgotten(sources.forgotten, name));
        const staged = await stageChats(
          { ...backupState, scan: { ...scan, files } },
          stored.get(project.key) ?? [],
          records.get(project.key),
          scratch,
        );
        // Wiped while it was read: what was read may be a transcript without its beginning.
        if (readRestored(project) === undefined) continue;
        records.set(project.key, { stamp: scan.stamp, newest: scan.newest, at: croft.now(), failed: staged.failed });
        all.push(staged);
      }
      const added = all.flatMap((staged) => staged.added);
      const oids = await storeFiles(
        croft,
        added.map(({ file }) => file),
      );
      return [
        ...all.flatMap(({ removed }) => removed.map(removal)),
        ...added.map(({ path }, i) => ({ path, oid: oids[i] })),
      ];
    });
    const left = renamedAway(croft, stored, edits);
    for (const key of left) records.delete(key);
    const names = due.map(({ project }) => slugOf(project.key));
    const message = `Snapshot the chats of ${names.length === 1 ? names[0] : `${names.length} projects`}`;
    await commitEdits(
      croft,
      sources,
      [...edits, ...left.flatMap((key) => pathsOf(stored.get(key) ?? []).map(removal))],
      message,
      records,
    );
  });
}

/** So that a new project of the same name starts empty. The snapshots' history keeps the chats. */
export async function dropChats(croft: Croft, key: string): Promise<void> {
  await withSnapshots(croft, async (sources) => {
    if (!sources.byKey.has(key)) return;
    const edits = pathsOf((await listStored(croft, sources)).get(key) ?? []).map(removal);
    const records = new Map(await readRecords(croft, sources.tip));
    records.delete(key);
    await commitEdits(croft, sources, edits, `Drop the chats of ${key}, which was deleted`, records);
  });
}

/** So that a new project that takes the old name is not refilled with them. */
export async function renameChats(croft: Croft, from: string, to: string): Promise<void> {
  await withSnapshots(croft, async (sources) => {
    const stored = await listStored(croft, sources);
    if (!stored.has(from) || stored.has(to)) return;
    const edits = movesOf(stored.get(from) ?? [], to);
    const records = new Map(
      [...(await readRecords(croft, sources.tip))].map(([key, record]) => [key === from ? to : key, record]),
    );
    await commitEdits(croft, sources, edits, `Move the chats of ${from} to ${to}`, records);
  });
}

/** Says that this machine's folders of these names hold their next projects from now on. */
export async function recordEndings(croft: Croft, added: Endings): Promise<void> {
  if (added.size === 0) return;
  await withSnapshots(croft, async (sources) => {
    const { own } = sources.endings;
    const stored = await listStored(croft, sources);
    const endings = joinEndings([own, added]);
    const ended = [...added.keys()].filter((key) => lifeOf(endings, key) > lifeOf(own, key));
    if (formatEndings(endings) === formatEndings(own)) return;
    const edits = ended.flatMap((key) => movesOf(stored.get(key) ?? [], pastFolder({ key, life: lifeOf(own, key) })));
    edits.push({ path: ENDINGS_FILE, oid: await storeText(croft, formatEndings(endings)) });
    const records = new Map([...(await readRecords(croft, sources.tip))].filter(([key]) => !ended.includes(key)));
    await commitEdits(
      croft,
      sources,
      edits,
      `Note which project has the name ${[...added.keys()].join(', ')}`,
      records,
    );
  });
}

/** Puts a chat's family on the list that every machine heeds, and takes it out of this machine's snapshots. */
export async function markForgotten(croft: Croft, chat: string): Promise<void> {
  await withSnapshots(croft, async (sources) => {
    const list = [...new Set([...sources.forgotten, familyOf(chat)])].sort().map((family) => `${family}\n`);
    const edit = { path: FORGOTTEN_FILE, oid: await storeText(croft, list.join('')) };
    await commitEdits(croft, sources, [edit], 'Forget a chat', await readRecords(croft, sources.tip));
    await purgeOwn(croft, await readSources(croft));
  });
}

/** The projects that are gone from the tree, and whose every transcript has just come in under another name. */
function renamedAway(croft: Croft, stored: Map<string, SnapshotEntry[]>, edits: TreeEdit[]): string[] {
  const places = edits.flatMap(({ path, oid }) => (oid === undefined ? [] : (placeInSnapshot(path) ?? [])));
  return [...stored]
    .filter(([key, entries]) => {
      if (croft.tree.get(key)?.orphaned === false) return false;
      const arrived = new Set(places.map(({ name }) => name));
      const transcripts = entries.filter(({ name }) => isTranscript(name));
      return transcripts.length > 0 && transcripts.every(({ name }) => arrived.has(name));
    })
    .map(([key]) => key);
}

/** What was pushed under this machine's name becomes a parent, so that the next push is a fast-forward. */
async function commitEdits(
  croft: Croft,
  sources: Sources,
  edits: TreeEdit[],
  message: string,
  records: Records,
): Promise<void> {
  const parents = sources.tip === undefined ? [] : [sources.tip];
  for (const pushed of sources.snapshots.filter(({ commit }) => sources.unmerged.includes(commit))) {
    const parent = (await purged(croft, pushed, sources)) ?? pushed.commit;
    if (!parents.includes(parent) && (sources.tip === undefined || !(await isAncestor(croft, parent, sources.tip))))
      parents.push(parent);
  }
  let commit = parents[0];
  if (commit === undefined || edits.length > 0 || parents.length > 1) {
    commit = await commitTree(croft, await editTree(croft, commit, edits), parents, message);
  }
  if (commit !== sources.tip) await moveOwnRef(croft, CHATS_REF, commit, sources.tip);
  await writeRecords(croft, commit, records);
  await readSources(croft);
}
