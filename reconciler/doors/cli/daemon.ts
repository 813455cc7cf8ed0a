import { type Command, Option } from 'commander';
import { CroftError } from '../../../schema/error.ts';
import { slugOf } from '../../../schema/names.ts';
import { isError } from '../../../schema/problem.ts';
import { plural } from '../../../schema/words.ts';
import { findOwner } from '../../adapters/state/owner.ts';
import { isInitialised, stateDirOf } from '../../adapters/tree/root.ts';
import { startInBackground, stopRunning } from './background.ts';
import {
  addAddressOptions,
  addCommand,
  addReport,
  openToRead,
  openToWrite,
  type ReportOptions,
  rootOf,
  type RootOptions,
} from './command.ts';
import { loginPath } from './login-link.ts';
import { paint, plainLine, print, printJson, printProblems } from './output.ts';
import { init } from './workspace.ts';

/** How long steps under way get to end once Croft is told to stop. Each is safe to cut short. */
const GRACE_MS = 10_000;

interface UpOptions extends RootOptions {
  port: number;
  host: string;
  background?: boolean;
  orAnyPort?: boolean;
  link: boolean;
}

/** The person may be away while the first start installs and builds. */
const LINK_MINUTES = 60;

/** Gives the line that offers it, for the URL at which Croft then serves. An agent that starts Croft gets none. */
async function offerLogin(options: UpOptions, stateDir: string): Promise<(url: string) => string> {
  if (!options.link || process.env.CROFT_RUN) return () => '';
  const path = await loginPath(stateDir, { minutes: LINK_MINUTES, isOwnUserOnly: true });
  return (url) => `\nTo log in, open ${paint('bold', url + path)}`;
}

async function serve(options: UpOptions): Promise<void> {
  const [{ startDaemon }, opened] = await Promise.all([import('../daemon.ts'), openToWrite(options)]);
  const log = (line: string): void => {
    opened.log(line);
    print(`${paint('dim', new Date().toTimeString().slice(0, 8))} ${plainLine(line)}`);
  };
  let end: (lost: boolean) => void;
  const ended = new Promise<boolean>((resolve) => (end = resolve));
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => end(false));

  const address = { host: options.host, port: options.port, anyPort: options.orAnyPort };
  const login = await offerLogin(options, opened.stateDir);
  const daemon = await startDaemon({ ...opened, log }, address, () => end(true));
  const projects = plural(opened.tree.all().length - 1, 'project');
  print(`Croft is serving ${opened.root} (${projects}) at ${daemon.url}${login(daemon.url)}`);
  const { checkSandbox } = await import('../../adapters/sandbox/requirements.ts');
  const hold = await checkSandbox(opened.claude().env);
  if (hold) print(`Tasks will wait, because ${hold.reason}. ${hold.hint}`);

  const lost = await ended;
  setTimeout(() => process.exit(), GRACE_MS).unref();
  await daemon.stop();
  if (lost)
    throw new CroftError(
      'unavailable',
      `${opened.root} was moved or removed, or another Croft took it over`,
      'Run "croft up" where it is now.',
    );
}

async function up(options: UpOptions): Promise<void> {
  const root = rootOf(options);
  if (!isInitialised(root)) await init(root);
  if (!options.background) return serve({ ...options, root });

  const url = await startInBackground({ root, stateDir: stateDirOf(root) }, [
    '--host',
    options.host,
    '--port',
    String(options.port),
  ]);
  const login = await offerLogin(options, stateDirOf(root));
  print(`Croft is serving ${root} at ${url}. "croft down" stops it.${login(url)}`);
}

async function down(options: RootOptions): Promise<void> {
  const root = rootOf(options);
  const stopped = await stopRunning({ root, stateDir: stateDirOf(root) });
  print(stopped ? 'Croft has stopped. Agents keep running, and "croft up" adopts them.' : 'Croft is not running.');
}

async function plan(options: ReportOptions): Promise<void> {
  const croft = await openToRead(options);
  const planned = await (await import('../controllers.ts')).planEverything(croft);
  const steps = planned.steps.map(({ key, ...step }) => ({ project: slugOf(key), ...step }));
  const problems = [...croft.tree.problems().filter(isError), ...planned.problems];
  if (options.json) return printJson({ steps, problems });
  printProblems(problems);
  for (const { description } of steps) print(`- ${plainLine(description)}`);
  if (steps.length === 0) print('Nothing to do.');
}

async function reconcile(options: ReportOptions): Promise<void> {
  const opened = await openToWrite(options);
  const steps: string[] = [];
  const log = (line: string): void => {
    opened.log(line);
    steps.push(line);
    if (!options.json) print(`- ${plainLine(line)}`);
  };
  const croft = { ...opened, log };
  const running = findOwner(croft.stateDir, croft.root)?.url !== undefined;
  if (running) for (const key of croft.tree.candidates()) croft.nudge(key);
  else await (await import('../controllers.ts')).reconcileFiles(croft);

  const problems = [
    ...croft.tree.problems().filter(isError),
    ...croft.faults.keys().flatMap((key) => croft.faults.of(key)),
  ];
  if (problems.some(isError)) process.exitCode = 1;
  if (options.json) return printJson({ steps, problems, running });
  printProblems(problems);
  if (running) print('Croft is running, and has been asked to look at every project again.');
  else if (steps.length === 0) print('Nothing to do.');
}

export function addDaemonCommands(program: Command): void {
  addAddressOptions(
    addCommand(program, 'up', 'run the reconciler and serve the site', ['up', 'up --port 0', 'up --background']),
  )
    .option('--background', 'return once it serves')
    .option('--no-link', 'print no login link, as where the output goes to a log')
    .addOption(new Option('--or-any-port').hideHelp())
    .action(up);
  addCommand(program, 'down', 'stop the reconciler; agents keep running').action(down);
  addReport(program, 'plan', 'say what the reconciler would do now, and why').action(plan);
  addReport(program, 'reconcile', 'make one pass over files, checkouts and pages, with no agent or model').action(
    reconcile,
  );
}
