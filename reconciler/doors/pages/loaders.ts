/** What each page is made from. */
import { messageOf } from '../../../schema/error.ts';
import { isSameMachine } from '../../../schema/machine-status.ts';
import { keyOf, slugOf } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { inReviewOrder, needsYou } from '../../../schema/task-status.ts';
import { fileIn } from '../../adapters/tree/layout.ts';
import { listMessages } from '../../features/agents/index.ts';
import { backupStatus } from '../../features/backup/index.ts';
import { readChange, readChanges, readCommits, readFiles } from '../../features/browse/index.ts';
import { readChangelog, readOverview } from '../../features/notes/index.ts';
import {
  listAllTasks,
  listMachines,
  withOtherMessages,
  withOtherRequests,
  withOtherSessions,
  withOtherTasks,
} from '../../features/peers/index.ts';
import { activeKey, explainSettings, problemsOfSettings } from '../../features/projects/index.ts';
import { listTrash } from '../../features/trash/index.ts';
import { listRuns, listTriggers } from '../../features/triggers/index.ts';
import { listCountedChats, readChart } from '../../features/usage/index.ts';
import type { Services } from '../services.ts';
import { listChoices } from './board.ts';
import { loadAgent, loadChat } from './conversation.ts';
import { loadTask, loadTaskCommit, loadTaskFile, loadTaskLog } from './elsewhere.ts';
import { startSearch } from './find.ts';
import type { PageRoute, WorkspaceRoute } from './routes.ts';

export type Loader<Route, Subject> = (services: Services, subject: Subject, route: Route) => unknown;
type WorkspaceLoaders = { [Route in WorkspaceRoute as Route['view']]: Loader<Route, Project> };
type TopLoaders = Record<Exclude<PageRoute, WorkspaceRoute>['view'], (services: Services, asked: string) => unknown>;

export const WORKSPACE_LOADERS = {
  overview: (_, project) => ({ overview: readOverview(project), changelog: readChangelog(project) }),
  changelog: (_, project) => readChangelog(project),
  settings: ({ croft }, project) => ({
    file: fileIn(project.key),
    sections: explainSettings(croft, project),
    problems: problemsOfSettings(croft, project),
  }),
  files: (_, project, { path }) => readFiles(project, path),
  chats: ({ croft }, { key }) => listCountedChats(croft, key),
  chat: (services, project, { id, before }) => loadChat(services, project, id, before),
  agent: (services, project, { name }) => loadAgent(services, project, name),
  changes: ({ croft }, { key }) => readChanges(croft, key),
  history: async ({ croft }, { key }, { skip = 0 }) => ({
    logs: await readCommits(croft, key, { skip }),
    runs: skip === 0 ? listRuns(croft, key) : [],
  }),
  triggers: ({ croft }, { key }) => listTriggers(croft, key),
  change: ({ croft }, { key }, { name, file, page }) => readChange(croft, key, name, file, page),
  tasks: ({ croft, engine }, { key }) => listAllTasks(croft, engine, key),
  task: async (services, project, { name }) => {
    const { croft } = services;
    const task = await loadTask(services, project, name);
    const waiting = inReviewOrder(withOtherTasks(croft, await services.tasks.open()).filter(needsYou));
    const next = [...waiting, ...waiting][waiting.findIndex(({ address }) => address === task.address) + 1];
    return {
      ...task,
      isElsewhere: task.machine !== null && !isSameMachine(task.machine, croft.machine),
      next: next && next.address !== task.address ? { key: keyOf(next.project), name: next.name } : null,
    };
  },
  'task-diff': async (services, project, route) => {
    const tasks = await listAllTasks(services.croft, services.engine, project.key);
    return { ...(await loadTaskFile(services, project, route)), task: tasks.find(({ name }) => name === route.name) };
  },
  'task-commit': loadTaskCommit,
  'task-log': loadTaskLog,
} satisfies WorkspaceLoaders;

export const TOP_LOADERS = {
  home: ({ board }) => board(),
  manage: ({ croft, board }) => ({ ...board(), trash: listTrash(croft) }),
  status: async ({ croft, sessions, looks }) => ({
    sessions: withOtherSessions(croft, await sessions.started()),
    messages: withOtherMessages(croft, await listMessages(croft, sessions)),
    machine: croft.machine,
    machines: listMachines(croft),
    maxRunning: croft.tree.settings.maxRunning,
    backup: await backupStatus(croft, looks).catch((error: unknown) => ({ fault: messageOf(error) })),
  }),
  backlog: ({ croft, engine }) => listAllTasks(croft, engine),
  usage: ({ croft }) => readChart(croft),
  request: async ({ croft, engine }, id) =>
    withOtherRequests(croft, await engine.requests()).find((request) => request.id === id),
  search: ({ croft }, query) => startSearch(croft, query),
  create: () => undefined,
  selector: ({ croft }) => ({ choices: listChoices(croft), active: slugOf(activeKey(croft)) }),
} satisfies TopLoaders;

type Loaders = typeof WORKSPACE_LOADERS & typeof TOP_LOADERS;
export type PageData = { [View in keyof Loaders]: Awaited<ReturnType<Loaders[View]>> } & {
  /** `within`: the page that was asked for, if its project is there. */
  error: { message: string; hint?: string; within?: { project: Project; route: WorkspaceRoute } };
};
