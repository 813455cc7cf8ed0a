import { agentsKeeper } from '../features/agents/index.ts';
import { privacyKeeper, snapshotsKeeper } from '../features/backup/index.ts';
import type { Keeper } from '../features/moves/index.ts';
import { notesKeeper } from '../features/notes/index.ts';
import { activeKeeper } from '../features/projects/index.ts';
import { linksKeeper, sandboxesKeeper } from '../features/runs/index.ts';
import { tasksKeeper } from '../features/tasks/index.ts';
import { triggersKeeper } from '../features/triggers/index.ts';
import { usageKeeper } from '../features/usage/index.ts';
import { worktreesKeeper } from '../features/worktrees/index.ts';

/** Every feature that keeps something under a project's name. */
export const KEEPERS: Keeper[] = [
  linksKeeper,
  privacyKeeper,
  agentsKeeper,
  worktreesKeeper,
  sandboxesKeeper,
  tasksKeeper,
  triggersKeeper,
  notesKeeper,
  usageKeeper,
  activeKeeper,
  snapshotsKeeper,
];
