import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import type { Command } from 'commander';
import { describeMachine, type MachineStatus } from '../../../schema/machine-status.ts';
import { slugOf } from '../../../schema/names.ts';
import { isError } from '../../../schema/problem.ts';
import { type Project, shownStatus } from '../../../schema/project.ts';
import { runsOn, type Session, type SessionStatus } from '../../../schema/session.ts';
import { plural } from '../../../schema/words.ts';
import { findOwner } from '../../adapters/state/owner.ts';
import { readKey } from '../../adapters/state/secrets.ts';
import { stateDirOf } from '../../adapters/tree/root.ts';
import type { Status } from '../../features/status/index.ts';
import { printBackupStatus } from './backup.ts';
import { addReport, openWithState, type ReportOptions, rootOf } from './command.ts';
import { type Cell, localTime, paint, plainLine, print, printProblems, printTable } from './output.ts';
import { printTasks } from './tasks/table.ts';

const PATIENCE_MS = 5000;
const MAX_WARNINGS = 5;
const COLOURS: Partial<Record<SessionStatus, 'yellow' | 'red' | 'green' | 'dim'>> = {
  waiting: 'yellow',
  queued: 'yellow',
  failed: 'red',
  active: 'green',
  suspended: 'dim',
};

/** A running Croft has every file parsed already. Undefined where it is down or hung, or its key is out of reach. */
async function askRunning(root: string): Promise<string | undefined> {
  const url = findOwner(stateDirOf(root), root)?.url;
  if (url === undefined) return undefined;
  try {
    const headers = { authorization: `Bearer ${readKey(stateDirOf(root))}` };
    const request = get(`${url}/api/status`, { headers, agent: false, signal: AbortSignal.timeout(PATIENCE_MS) });
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    const body = await buffer(response);
    return response.statusCode === 200 ? body.toString() : undefined;
  } catch {
    return undefined;
  }
}

async function readHere(options: ReportOptions): Promise<string> {
  const croft = await openWithState(options);
  const { readStatus } = await import('../../features/status/index.ts');
  return JSON.stringify(await readStatus(croft));
}

function stateOf(project: Project): Cell {
  const state = shownStatus(project);
  return state === project.status ? state : [state, state === 'error' ? 'red' : 'yellow'];
}

function printProjects({ projects, active_project }: Status): void {
  print();
  if (projects.length === 0) return print('No projects yet. "croft new <name>" makes one.');
  const rows = projects.map((project): Cell[] => [
    slugOf(project.key) === active_project ? [`${project.key} *`, 'bold'] : project.key,
    stateOf(project),
    project.updated,
    project.name.slice(0, 60),
  ]);
  printTable(['PROJECT', 'STATUS', 'UPDATED', 'NAME'], rows);
}

function printMachines(machines: MachineStatus[]): void {
  if (machines.length > 0) print();
  for (const machine of machines) {
    const seen =
      machine.state === 'up' || machine.lastSeen === null
        ? ''
        : ` Last seen ${localTime(new Date(machine.lastSeen).toISOString())}.`;
    print(paint(machine.reason === null ? 'reset' : 'yellow', plainLine(describeMachine(machine)) + seen));
  }
}

function printAgents(sessions: Session[]): void {
  const started = sessions.filter(({ status }) => status !== 'stopped');
  const rows = started.map(({ project, voice, address, machine, status, reason, lastSeen }): Cell[] => [
    address ?? `${project}/${voice}`,
    ...(machine === undefined ? [] : [machine]),
    lastSeen === undefined ? [status, COLOURS[status] ?? 'reset'] : [`was ${status}`, 'dim'],
    reason ?? '',
  ]);
  if (rows.length === 0) return;
  print();
  printTable(['AGENT', ...(started[0]?.machine === undefined ? [] : ['MACHINE']), 'STATE', ''], rows);
}

function printAllProblems({ root, projects }: Status): void {
  const problems = [root, ...projects].flatMap((project) => project.problems);
  const warnings = problems.filter((problem) => !isError(problem));
  if (problems.length > 0) print();
  printProblems([...problems.filter(isError), ...warnings.slice(0, MAX_WARNINGS)]);
  if (warnings.length > MAX_WARNINGS)
    print(`And ${plural(warnings.length - MAX_WARNINGS, 'more warning')}: see "croft check" or the site.`);
}

async function status(options: ReportOptions): Promise<void> {
  const json = (await askRunning(rootOf(options))) ?? (await readHere(options));
  if (options.json) return print(json);
  const report = JSON.parse(json) as Status;
  const running = report.sessions.filter((session) => runsOn(session, report.machine)).length;
  const state = report.url === null ? 'Croft is down' : `Croft is up at ${report.url}`;
  print(`${paint('bold', plainLine(report.root.dir))} on ${plainLine(report.machine)}`);
  print(
    `${state}${report.paused ? ', paused' : ''}. ${running} of at most ${plural(report.maxRunning, 'agent')} running.`,
  );
  printMachines(report.machines);
  printProjects(report);
  printAgents(report.sessions);
  if (report.tasks.length > 0) {
    print();
    printTasks(report.tasks, report.machine);
  }
  printAllProblems(report);
  print();
  if ('error' in report.backup) print(`The backup cannot be checked: ${plainLine(report.backup.error)}`);
  else printBackupStatus(report.backup, MAX_WARNINGS);
}

export function addStatusCommand(program: Command): void {
  addReport(program, 'status', 'show projects, agents, problems and what a push would not save', [
    'status',
    'status --json',
  ]).action(status);
}
