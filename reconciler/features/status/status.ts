import { messageOf } from '../../../schema/error.ts';
import type { MachineStatus } from '../../../schema/machine-status.ts';
import type { Session } from '../../../schema/session.ts';
import { isRepo } from '../../adapters/git/repos.ts';
import { findOwner } from '../../adapters/state/owner.ts';
import type { Croft } from '../../croft.ts';
import { Sessions } from '../agents/index.ts';
import { backupStatus, type BackupStatus, type CheckoutLooks, rememberLooks } from '../backup/index.ts';
import { tmuxEngine } from '../engines/index.ts';
import { isPaused } from '../machines/index.ts';
import { listMachines, refreshLooks, withOtherSessions, withOtherTasks } from '../peers/index.ts';
import { checkedAfresh, listProjects, type ProjectList } from '../projects/index.ts';
import { type Task, TaskBoard } from '../tasks/index.ts';

export interface Status extends ProjectList {
  sessions: Session[];
  /** Those that are queued, under way or waiting for a person. */
  tasks: Task[];
  /** Null while Croft is down. */
  url: string | null;
  machine: string;
  /** The other machines that croft.yaml lists. */
  machines: MachineStatus[];
  paused: boolean;
  maxRunning: number;
  backup: BackupStatus | { error: string };
}

async function readBackup(croft: Croft, looks: CheckoutLooks): Promise<Status['backup']> {
  if (!isRepo(croft.root)) return { error: 'the folder is not a git repository; "croft init" adopts it' };
  // Trouble with git must not hide the agents.
  return backupStatus(croft, looks).catch((error: unknown) => ({ error: messageOf(error) }));
}

function readProjects(croft: Croft): ProjectList {
  if (croft.tree.isWatched) return listProjects(croft);
  croft.tree.scan();
  const { root, projects, ...rest } = listProjects(croft);
  return { projects: projects.map((each) => checkedAfresh(croft, each)), root: checkedAfresh(croft, root), ...rest };
}

export async function readStatus(
  croft: Croft,
  sessions = new Sessions(croft),
  looks = rememberLooks(),
  tasks = new TaskBoard(croft, tmuxEngine(croft, sessions)),
): Promise<Status> {
  const backup = readBackup(croft, looks);
  await refreshLooks(croft);
  return {
    ...readProjects(croft),
    sessions: withOtherSessions(croft, await sessions.list()),
    tasks: withOtherTasks(croft, await tasks.open()),
    url: findOwner(croft.stateDir, croft.root)?.url ?? null,
    machine: croft.machine,
    machines: listMachines(croft),
    paused: isPaused(croft),
    maxRunning: croft.tree.settings.maxRunning,
    backup: await backup,
  };
}
