/** What a task asks for. Its file owns that, so each is looked up at the moment of use. */
import { agentId, agentOfTask, slugOf } from '../../../schema/names.ts';
import type { Croft } from '../../croft.ts';
import type { Profile } from '../engines/index.ts';
import { composeMessage } from '../landing/index.ts';
import { type Assignment, taskAssignment } from '../worktrees/index.ts';
import type { ObservedTask, RecordedTask } from './observe.ts';
import { isHeadOf, submissionOf } from './phase.ts';
import { INSTRUCTIONS, PLANNER_INSTRUCTIONS, REVIEWER_INSTRUCTIONS } from './prompts.ts';
import { messageFile, workerOf } from './record.ts';

export const titleOf = ({ file, name }: ObservedTask): string => file?.title || name;

export const checkOf = ({ file, project }: ObservedTask): string | undefined => file?.check ?? project.tasks.check;

export const hasOwnCheck = (task: ObservedTask): boolean => checkOf(task) !== task.project.tasks.check;

export function assignmentOf({ project, name, file, record }: RecordedTask): Assignment {
  return taskAssignment(project, name, { branch: record.branch, base: file?.base });
}

export function profileOf({ file, record }: ObservedTask): Profile {
  if (record?.plan) return { instructions: PLANNER_INSTRUCTIONS, model: file?.model, isPlanner: true };
  return { instructions: INSTRUCTIONS, model: file?.model, permissionMode: file?.permissionMode, tools: file?.tools };
}

export const reviewerIdOf = ({ project, name }: ObservedTask): string =>
  agentId(project.key, agentOfTask(name, 'reviewer'));

/** A list of tools binds the reviewer too. A mode such as `plan` is for how the work is done, and does not. */
export function reviewerProfileOf({ project, file }: ObservedTask): Profile {
  const { review } = project.tasks;
  const { model = file?.model, instructions } = typeof review === 'object' ? review : {};
  return {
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
