/** What a task asks for. Its file owns that, so each is looked up at the moment of use. */
import { CLAUDE } from '../../../schema/engines.ts';
import { agentId, agentOfTask, slugOf } from '../../../schema/names.ts';
import type { Croft } from '../../croft.ts';
import type { Profile } from '../engines/index.ts';
import { composeMessage } from '../landing/index.ts';
import { type Assignment, taskAssignment } from '../worktrees/index.ts';
import type { ObservedTask, RecordedTask } from './observed.ts';
import { isHeadOf, submissionOf } from './phase.ts';
import { formatRecap, INSTRUCTIONS, PLANNER_INSTRUCTIONS, REVIEWER_INSTRUCTIONS } from './prompts.ts';
import { messageFile, workerOf } from './record.ts';

export const titleOf = ({ file, name }: ObservedTask): string => file?.title || name;

export const checkOf = ({ file, project }: ObservedTask): string | undefined => file?.check ?? project.tasks.check;

export const hasOwnCheck = (task: ObservedTask): boolean => checkOf(task) !== task.project.tasks.check;

export function assignmentOf({ project, name, file, record }: RecordedTask): Assignment {
  return taskAssignment(project, name, { branch: record.branch, base: file?.base });
}

export const engineOf = ({ file, project }: ObservedTask): string => file?.engine ?? project.engine;

/** The task's engine as a run's record stores it: undefined for Claude Code. */
export const storedEngineOf = (task: ObservedTask): string | undefined =>
  engineOf(task) === CLAUDE ? undefined : engineOf(task);

function reviewEngineOf(task: ObservedTask): string {
  const { review } = task.project.tasks;
  return (typeof review === 'object' ? review.engine : undefined) ?? engineOf(task);
}

export function workerProfileOf(task: RecordedTask): Profile {
  const { file, record } = task;
  const { engine, handover } = workerOf(record) ?? {};
  const instructions = [record.plan ? PLANNER_INSTRUCTIONS : INSTRUCTIONS, handover].filter(Boolean).join('\n\n');
  const common = { engine, instructions, recap: formatRecap(file?.prompt ?? '', record.start), model: file?.model };
  return record.plan
    ? { ...common, isPlanner: true }
    : { ...common, permissionMode: file?.permissionMode, tools: file?.tools };
}

export const reviewerIdOf = ({ project, name }: ObservedTask): string =>
  agentId(project.key, agentOfTask(name, 'reviewer'));

/** A list of tools binds the reviewer too. A mode such as `plan` is for how the work is done, and does not. */
export function reviewerProfileOf(task: ObservedTask): Profile {
  const { project, file } = task;
  const { review } = project.tasks;
  const engine = reviewEngineOf(task);
  const { model = engine === engineOf(task) ? file?.model : undefined, instructions } =
    typeof review === 'object' ? review : {};
  return {
    engine,
    instructions: [REVIEWER_INSTRUCTIONS, instructions].filter(Boolean).join('\n\n'),
    model,
    tools: file?.tools,
  };
}

/** Without the trailer. */
export function proposedMessage(task: RecordedTask): string {
  const { proposal, summary = '' } = workerOf(task.record) ?? {};
  return proposal ?? composeMessage(titleOf(task), summary);
}

export const trailerOf = ({ project, name }: ObservedTask): string => `Croft-Task: ${slugOf(project.key)}/${name}`;

/** Matches that line, also from before its project was renamed. */
export const trailerPattern = (name: string): string => `Croft-Task: [^/]+/${name}`;

/** The commit message that the person gave with their approval. */
export function givenMessage(croft: Croft, { project, name, record }: ObservedTask): string | undefined {
  const given = messageFile(croft, project.key, name).read();
  return given && record && isHeadOf(submissionOf(record.phase), given.head) ? given.message : undefined;
}
