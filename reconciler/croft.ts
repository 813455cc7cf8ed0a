import { EventEmitter } from 'node:events';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Project } from '../schema/project.ts';
import { DEFAULT_TIMINGS, parseTimings, type Timings } from '../schema/timings.ts';
import { claudeAccounts } from './adapters/claude/accounts.ts';
import { claudeChats } from './adapters/claude/chats.ts';
import { type Claude, locateClaude } from './adapters/claude/home.ts';
import { Preflight } from './adapters/claude/preflight.ts';
import type { Accounts } from './adapters/engine/accounts.ts';
import type { ChatReader } from './adapters/engine/chats.ts';
import { readAccounts } from './adapters/state/accounts.ts';
import { realPath } from './adapters/state/disk.ts';
import { Faults } from './adapters/state/faults.ts';
import { fileLog, type Log } from './adapters/state/log.ts';
import { machineName } from './adapters/state/machine.ts';
import { touchNudge } from './adapters/state/nudge.ts';
import { socketName, type Tmux } from './adapters/tmux/socket.ts';
import { stateDirOf } from './adapters/tree/root.ts';
import { Tree } from './adapters/tree/tree.ts';

export interface CroftEvents {
  /** A project's files or problems changed, or it appeared or vanished. */
  project: [key: string];
  sessions: [];
  /** A task of this project stands differently. */
  tasks: [key: string];
  /** Another machine stands differently, with these projects' tasks. */
  peers: [keys: string[]];
  /** This machine has pushed or fetched. */
  upstream: [];
  /** Another project became the active one. */
  active: [key: string];
  cloneProgress: [key: string, text: string];
}

/** One root on one machine: what every action, read and controller is given, in the reconciler or in a command. */
export interface Croft {
  /** With symlinks resolved. */
  root: string;
  /** This machine's state: .git/croft. */
  stateDir: string;
  machine: string;
  /** The other machines are left out, as for `--here` and in an export. */
  isAlone?: boolean;
  /** The person's home directory. */
  home: string;
  env: NodeJS.ProcessEnv;
  now: () => number;
  timings: Timings;
  log: Log;
  tree: Tree;
  faults: Faults;
  tmux: Tmux;
  /** As croft.yaml has it now, or with a project's own account and variables. */
  claude: (project?: Partial<Pick<Project, 'account' | 'env'>>) => Claude;
  /** With each config directory that this machine may use. */
  claudes: () => Claude[];
  preflight: Preflight;
  chats: ChatReader;
  accounts: Accounts;
  events: EventEmitter<CroftEvents>;
  /** Asks the reconciler, in this process or another, to look at a project again. */
  nudge: (key: string) => void;

  /** Aborted when this process is told to stop. Slow steps pass it to what they run. */
  stopping: AbortSignal;
}

export interface CroftOptions {
  root: string;
  env: NodeJS.ProcessEnv;
  now?: () => number;
  /** These go before those of CROFT_TIMINGS. */
  timings?: Partial<Timings>;
}

/** A leading `~/`, and each `$NAME` or `${NAME}` that is set in `known`. The rest stays as typed. */
function expandVariables(env: Record<string, string>, known: Record<string, string>): Record<string, string> {
  const expand = (value: string): string =>
    value.replace(/^~(?=\/)|\$(\w+)|\$\{(\w+)\}/g, (typed, bare?: string, braced?: string) => {
      const name = bare ?? braced ?? 'HOME';
      return Object.hasOwn(known, name) ? String(known[name]) : typed;
    });
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, expand(value)]));
}

/** Reads almost nothing and writes nothing. */
export function openCroft({ root: given, env, now = Date.now, timings }: CroftOptions): Croft {
  const root = realPath(given);
  const stateDir = stateDirOf(root);
  const home = env.HOME ?? homedir();
  const tree = new Tree(root, home);
  const configDir = (account: string | undefined): string | undefined => {
    // An account that is not mapped gets an empty directory, and never another's login.
    if (account !== undefined) return readAccounts(stateDir).get(account) ?? join(stateDir, 'unmapped', account);
    return tree.settings.claudeHome === 'private' ? join(stateDir, 'claude-home') : undefined;
  };
  const shared = locateClaude(env).env;
  const claude: Croft['claude'] = (project) =>
    locateClaude({ ...env, ...expandVariables(project?.env ?? {}, shared) }, configDir(project?.account));
  const claudes = (): Claude[] => [undefined, ...readAccounts(stateDir).keys()].map((account) => claude({ account }));
  return {
    root,
    stateDir,
    machine: machineName(stateDir, env),
    home,
    env,
    now,
    timings: { ...DEFAULT_TIMINGS, ...parseTimings(env.CROFT_TIMINGS), ...timings },
    log: fileLog(stateDir),
    tree,
    faults: new Faults(stateDir),
    tmux: { socket: socketName(root), env: shared },
    claude,
    claudes,
    preflight: new Preflight(),
    chats: claudeChats(claudes),
    accounts: claudeAccounts(stateDir, claude),
    events: new EventEmitter<CroftEvents>().setMaxListeners(0),
    nudge: (key) => touchNudge(stateDir, key),
    stopping: new AbortController().signal,
  };
}
