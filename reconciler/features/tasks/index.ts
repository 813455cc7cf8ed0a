/** Tasks: a Markdown file becomes a checked branch, which a person lands. */
export { sendRemarks, setTaskStatus, whyNoMessage, writeStatus } from './actions.ts';
export { addTask } from './add.ts';
export { findTaskProblems, taskControllers } from './controller.ts';
export {
  messageOfTask,
  pickTask,
  readTask,
  readTaskCommit,
  readTaskFileDiff,
  readTaskLog,
  requireTask,
  type TaskDetail,
} from './detail.ts';
export { taskEditControllers } from './edits.ts';
export { readTaskFolder } from './files.ts';
export { describeTask, listTasks, readTaskStates, type Task, TaskBoard } from './list.ts';
export {
  awaitLetGo,
  holdForMove,
  keepTask,
  listHeldBy,
  listMovable,
  packTask,
  receiveTask,
  salvageTask,
  setTaskHost,
} from './moving.ts';
export { migrateRecord, type RecordV1 } from './migrate.ts';
export { readTaskFromDisk, observeTask } from './observe.ts';
export { choresOf, submissionOf } from './phase.ts';
export type { TaskState } from './state.ts';
export { fetchSharedWork, rangeSince, taskRange } from './range.ts';
export { taskRecordSchema, tasksKeeper } from './record.ts';
export type { Related } from './related.ts';
export type { Remark, Round } from './rounds.ts';
export { describeTrashed } from './steps/end.ts';
export { engineOf } from './terms.ts';
export { tryTask } from './try.ts';
export { openUpstream } from './github/issues.ts';
