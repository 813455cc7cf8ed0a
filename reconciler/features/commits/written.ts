/** Croft commits a path only while it holds exactly what Croft wrote on top of the committed version. */
import { isAbsolute, join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../../schema/error.ts';
import { commitOnly } from '../../adapters/git/commit.ts';
import { clearCrashLocks } from '../../adapters/git/crash.ts';
import { retryLocked } from '../../adapters/git/errors.ts';
import { repoHold } from '../../adapters/git/hold.ts';
import { readBlobs } from '../../adapters/git/objects.ts';
import { isRepo } from '../../adapters/git/repos.ts';
import { type Change, literally, readStatus } from '../../adapters/git/status.ts';
import { readText } from '../../adapters/state/disk.ts';
import { withLock } from '../../adapters/state/lock.ts';
import type { Croft } from '../../croft.ts';
import { holdsCredentials } from './credentials.ts';
import { ANY_TEXT, digestOf, type Entry, leadsTo, readLedger, updateEntry } from './ledger.ts';

export interface Write {
  /** Absolute, or from the root. */
  file: string;
  /** Undefined for no file. */
  before: string | undefined;
  after: string | undefined;
  /** The commit's subject. */
  message: string;
  /** Unattended work, which can wait to share a commit. */
  batched?: boolean;
  /** The commit also takes what the person had written in the file by then. */
  isWhole?: boolean;
}

const MAX_WRITES_KEPT = 200;
const MAX_PATHSPECS = 100;
const MAX_SEPARATE_COMMITS = 10;

/** Records a write that has been made. A file outside the root is not Croft's to commit. */
export async function noteWrite(
  croft: Croft,
  { file, before, after, message, batched = false, isWhole }: Write,
): Promise<void> {
  if (before !== after)
    await note(croft, file, [[isWhole ? ANY_TEXT : digestOf(before), digestOf(after)]], message, batched);
}

/** Commits the removal of a project's folder, which is already gone. */
export async function commitRemoval(croft: Croft, dir: string, message: string): Promise<void> {
  await note(croft, dir, [], message, false);

  await commitWritten(croft);
}

async function note(
  croft: Croft,
  file: string,
  writes: Entry['writes'],
  message: string,
  batched: boolean,
): Promise<void> {
  const path = isAbsolute(file) ? relative(croft.root, file) : file;
  if (!croft.tree.settings.autoCommit || path.startsWith('../') || !isRepo(croft.root)) return;
  await updateEntry(croft, path, (earlier) => ({
    path,
    writes: [...(earlier?.writes ?? []), ...writes].slice(-MAX_WRITES_KEPT),
    message,
    batched,
    since: earlier?.doubted === false ? earlier.since : croft.now(),
    doubted: false,
  }));
}

/** Commits what actions wrote. Never throws: what cannot be committed now, the reconciler retries and reports. */
export async function commitWritten(croft: Croft): Promise<void> {
  try {
    await commitEntries(croft, (entry) => !entry.batched && !entry.doubted);
  } catch (error) {
    croft.log(`The commit is put off: ${messageOf(error)}`);
  }
}

/** Croft's own git commands take turns at the index, over all processes. */
export async function withIndex<Result>(croft: Croft, task: () => Promise<Result>): Promise<Result> {
  return withLock(join(croft.stateDir, 'backup', 'index'), async () => {
    await clearCrashLocks(croft);
    return task();
  });
}

/** Does nothing while the repository is held. */
export async function commitEntries(croft: Croft, wanted: (entry: Entry) => boolean): Promise<void> {
  if (!croft.tree.settings.autoCommit || !readLedger(croft).some(wanted)) return;
  await withIndex(croft, async () => {
    for (const group of groupByCommit(readLedger(croft).filter(wanted))) {
      await retryLocked(() => commitGroup(croft, group));
    }
  });
}

function groupByCommit(entries: Entry[]): Entry[][] {
  const groups = new Map<string, Entry[]>();
  for (const entry of entries) {
    const name = entry.batched ? '' : entry.message;
    groups
      .set(name, groups.get(name) ?? [])
      .get(name)
      ?.push(entry);
  }
  return groups.size > MAX_SEPARATE_COMMITS ? [entries] : [...groups.values()];
}

async function commitGroup(croft: Croft, entries: Entry[]): Promise<void> {
  if (await repoHold(croft.root, croft.env)) return;
  const own = await ownChanges(croft, entries);
  if (await repoHold(croft.root, croft.env)) return;
  const committable = entries.filter((entry) => own.has(entry));
  if (committable.length > 0) await commitOnly(croft, [...own.values()].flat(), commitMessage(committable));
  for (const entry of entries) {
    const rest = own.has(entry) || entry.doubted ? undefined : { ...entry, doubted: true, since: croft.now() };
    await updateEntry(croft, entry.path, (current) => (isDeepStrictEqual(current, entry) ? rest : current));
  }
}

/** The uncommitted changes that are wholly Croft's, for each entry that has any. */
async function ownChanges(croft: Croft, entries: Entry[]): Promise<Map<Entry, Change[]>> {
  const pathspecs = entries.length > MAX_PATHSPECS ? [] : entries.map(({ path }) => literally(path));
  const status = await readStatus(croft, pathspecs);
  const staged = new Set(status.filter((change) => change.staged).map(({ path }) => path));
  const unstaged = new Map(status.filter(({ path }) => !staged.has(path)).map((change) => [change.path, change]));
  const files = entries.filter(({ path }) => unstaged.has(path) && !holdsCredentials(croft, path));
  const committed = await readBlobs(
    croft,
    files.map(({ path }) => `HEAD:${path}`),
  );

  const own = new Map<Entry, Change[]>();
  files.forEach((entry, i) => {
    const change = unstaged.get(entry.path);
    const onDisk = digestOf(readText(join(croft.root, entry.path)));
    if (change && leadsTo(entry.writes, digestOf(committed[i]), onDisk)) own.set(entry, [change]);
  });
  for (const folder of entries.filter(({ writes }) => writes.length === 0)) {
    const gone = [...unstaged.values()].filter(
      ({ path, kind }) => kind === 'deleted' && path.startsWith(`${folder.path}/`),
    );
    if (gone.length > 0) own.set(folder, gone);
  }
  return own;
}

function commitMessage(entries: Entry[]): string {
  const [first = '', ...others] = new Set(entries.map(({ message }) => message));
  if (others.length === 0) return first;
  const list = [first, ...others].slice(0, 50).map((message) => `- ${message}`);
  return `${first}, and ${others.length} more\n\n${list.join('\n')}`;
}
