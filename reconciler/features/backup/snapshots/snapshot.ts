import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { slugOf } from '../../../../schema/names.ts';
import type { Project } from '../../../../schema/project.ts';
import type { Timings } from '../../../../schema/timings.ts';
import { hasTurnEnded } from '../../../adapters/claude/index.ts';
import { chatIdOf } from '../../../adapters/engine/chat-files.ts';
import { packIfLarge } from '../../../adapters/git/objects.ts';
import { chatsDir } from '../../../adapters/tree/layout.ts';
import type { Croft } from '../../../croft.ts';
import { type Pass, type Plan, projectController } from '../../../loop/controller.ts';
import { isInUse } from '../../chats/index.ts';
import { configureRepo } from '../repository.ts';
import { wantSync } from '../sync/timer.ts';
import { readRecords } from './records.ts';
import { readSources } from './sources.ts';
import { chatBackupState } from './state.ts';
import { snapshotChats } from './store.ts';

/** A turn that goes on and on is still saved this often. */
const LONG_TURN_MS = 60_000;
/** A changed file is read whole, so a 100 MB chat is saved at most every 10 s while its agent runs. */
const BYTES_PER_MS = 10_000;
const MAX_LOOSE_BYTES = 64 * 1024 * 1024;

export interface Unsaved {
  changedAt: number;
  /** The size of the files that changed. */
  bytes: number;
  /** Undefined before the project's first snapshot. */
  savedAt: number | undefined;
  /** Whether any Claude runs in the project, and if so whether a turn is open. */
  agents: 'none' | 'idle' | 'working';
}

export function snapshotDue({ changedAt, bytes, savedAt, agents }: Unsaved, { snapshotQuietMs }: Timings): number {
  const quiet = changedAt + snapshotQuietMs;
  if (savedAt === undefined || agents === 'none') return quiet;
  const affordable = savedAt + bytes / BYTES_PER_MS;
  return Math.max(affordable, agents === 'working' ? savedAt + LONG_TURN_MS : quiet);
}

function plan(project: Project, unsaved: Unsaved | undefined, now: number, timings: Timings): Plan {
  if (unsaved === undefined) return { steps: [] };
  const due = snapshotDue(unsaved, timings);
  // A time in the future was taken before the clock was set back.
  const isEarly = now < due && unsaved.changedAt < now + timings.snapshotQuietMs;
  // An agent's exit makes it due sooner, and writes nothing to its transcript.
  if (isEarly) return { steps: [], recheckAt: Math.min(due, now + 2 * timings.pollMs) };
  const run = async (croft: Croft): Promise<void> => {
    // First snapshots come in thousands, after a clone or a new default. The first step does them all in one commit.
    const first = unsaved.savedAt === undefined && (await observe(croft, project, { isLast: true })) !== undefined;
    await snapshotChats(croft, first ? croft.tree.all() : [croft.tree.get(project.key) ?? []].flat());
    await configureRepo(croft);
    await wantSync(croft);
    if (first || unsaved.savedAt !== undefined) await packIfLarge(croft, MAX_LOOSE_BYTES);
  };
  const description = `Snapshot the chats of ${slugOf(project.key)}`;
  return { steps: [{ kind: 'snapshot', description, run, debounceProject: project.key, lane: 'git' }] };
}

async function observe(croft: Croft, project: Project, { isLast }: Pick<Pass, 'isLast'>): Promise<Unsaved | undefined> {
  if (!project.backup.chats || !existsSync(chatsDir(project))) return undefined;
  const sources = await readSources(croft, { inBurst: !isLast });
  const { state, scan } = await chatBackupState(croft, project, sources);
  if (state !== 'due') return undefined;
  const record = (await readRecords(croft, sources.tip)).get(project.key);

  const changed = scan.files.filter((file) => file.changed > (record?.newest ?? 0));
  const bytes = changed.reduce((sum, { size }) => sum + size, 0);
  if (isLast) return { changedAt: 0, bytes, savedAt: record?.at, agents: 'none' };
  const unsaved = { changedAt: scan.newest, bytes, savedAt: record?.at };
  if (record === undefined || !(await isInUse(croft, project.key))) return { ...unsaved, agents: 'none' };
  const chats = changed.filter(({ name }) => chatIdOf(name) !== undefined);
  const ended = await Promise.all(chats.map(({ name }) => hasTurnEnded(join(chatsDir(project), name))));
  return { ...unsaved, agents: chats.length === 0 || ended.includes(true) ? 'idle' : 'working' };
}

export const snapshotController = projectController({ name: 'snapshot', observe, plan });
