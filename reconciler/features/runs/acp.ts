/** Readies a run of an engine other than Claude Code. All of the engine goes in the sandbox, and its holder stays outside. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { engineNames, type EngineSpec, findEngine } from '../../../schema/engines.ts';
import type { Hold } from '../../../schema/hold.ts';
import { ROOT_KEY, slugOf } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { type Home, makeHome } from '../../adapters/acp/home.ts';
import type { Plan, Start } from '../../adapters/acp/plan.ts';
import { findProgram, type Program } from '../../adapters/acp/program.ts';
import type { Rights } from '../../adapters/acp/rights.ts';
import type { Session } from '../../adapters/acp/session.ts';
import { nodeCommand } from '../../adapters/sandbox/confinement.ts';
import { type Command, RUN_MARKER, withAbsolutePath } from '../../adapters/shell/environment.ts';
import { makeDir, writeAtomic } from '../../adapters/state/disk.ts';
import { nudgeFile } from '../../adapters/state/nudge.ts';
import { withTempDir } from '../../adapters/state/scratch.ts';
import type { Croft } from '../../croft.ts';
import { acpScript, acpToolsScript } from '../../package.ts';
import { chatFile } from '../chats/index.ts';
import { rememberSecretsIn } from '../secrets/index.ts';
import type { Assignment } from '../worktrees/index.ts';
import { admit, HoldError } from './admit.ts';
import { writeBrief } from './brief.ts';
import { prepareAssignment } from './commands.ts';
import { isConfined, requireConfinement } from './confinement.ts';
import { quoteInstructions } from './context.ts';
import { engineHome, roleDir, scratchDir } from './places.ts';
import { policyOf, withheldFromCommands, worktreeEnv } from './policy.ts';
import { effectiveMode, type RunOptions } from './profile.ts';
import type { Launch, LaunchRequest } from './request.ts';

function findInstalled(croft: Croft, project: Project, name: string): { spec: EngineSpec; program: Program } | Hold {
  const { engines } = croft.tree.settings;
  const spec = findEngine(engines, name);
  if (!spec)
    return {
      code: 'engine',
      reason: `there is no engine "${name}"`,
      hint: `Use one of ${engineNames(engines).join(', ')}.`,
    };
  if (project.docker)
    return {
      code: 'engine',
      reason: `the engine ${name} cannot run in a container`,
      hint: 'Set "docker: false", which leaves it to the sandbox.',
    };
  const program = findProgram(spec, croft.claude(project).env, croft.home);
  return 'code' in program ? program : { spec, program };
}

/** Why this engine could not start for the project. It starts no process. */
export function acpHold(croft: Croft, project: Project, name: string): Hold | undefined {
  const found = findInstalled(croft, project, name);
  return 'code' in found ? found : undefined;
}

function requireInstalled(croft: Croft, project: Project, name: string): { spec: EngineSpec; program: Program } {
  const found = findInstalled(croft, project, name);
  if ('code' in found) throw new HoldError(found);
  return found;
}

/** Claude Code's credentials are no other engine's, unless the person says so. */
function holderEnv(croft: Croft, project: Project, { variables }: EngineSpec): Command['env'] {
  const withheld = withheldFromCommands(croft, project).filter((name) => !variables.includes(name));
  return withAbsolutePath(
    Object.fromEntries(Object.entries(croft.claude(project).env).filter(([name]) => !withheld.includes(name))),
  );
}

function rightsOf(croft: Croft, assignment: Assignment, runOptions: RunOptions): Rights {
  const { project, dir, worktree } = assignment;
  const confined = isConfined(assignment);
  // The sandbox keeps a planner from changing anything, and without one only a No can.
  if (runOptions.canPlan) return { dir, rules: [], edits: 'deny', otherwise: confined ? 'allow' : 'deny' };
  const mode = effectiveMode(croft, runOptions.permissionMode ?? project.permissionMode);
  const acceptsEdits = mode === 'acceptEdits' || mode === 'auto';
  const isFree = mode === 'bypassPermissions' || (confined && acceptsEdits);
  const mayEdit = mode !== 'plan' && !runOptions.deniedTools?.includes('Edit');
  return {
    dir,
    rules: project.allowedTools,
    edits: mayEdit ? (acceptsEdits && worktree ? 'here' : undefined) : 'deny',
    otherwise: isFree ? 'allow' : mode === 'dontAsk' ? 'deny' : 'ask',
  };
}

async function confine(
  croft: Croft,
  assignment: Assignment,
  command: Command,
  { spec, program, home, isReadOnly }: { spec: EngineSpec; program: Program; home: Home; isReadOnly?: boolean },
): Promise<Command> {
  const dir = roleDir(croft, assignment);
  const confinement = await requireConfinement(croft, assignment, 'session', dir);
  if (!confinement) return { ...command, env: { ...command.env, ...home.env } };
  const policy = await policyOf(croft, assignment, {
    dir,
    isCovered: true,
    isReadOnly,
    write: [scratchDir(croft, assignment)],
    read: [engineHome(croft, assignment), process.execPath, acpToolsScript, ...program.read, ...spec.read],
    hosts: spec.hosts,
    variables: spec.variables,
  });
  const whole = {
    ...policy,
    spareHosts: spec.spareHosts,
    write: [...policy.write, ...home.write],
    env: { ...home.env, ...policy.env },
  };
  const confined = await confinement.wrap({ ...command, env: holderEnv(croft, assignment.project, spec) }, whole);
  return { ...confined.command, env: command.env };
}

export async function launchAcp(
  croft: Croft,
  assignment: Assignment,
  name: string,
  request: LaunchRequest & { signalsDir: string },
): Promise<Launch> {
  const { project, role, dir: cwd, worktree } = assignment;
  const { chat, signalsDir, instructions, recap, canPlan } = request;
  // An engine loads settings from the folder that it works in, and asks nobody first.
  const hold = await admit(croft, project, { work: 'batch', engine: name, dir: worktree ? project.workingDir : cwd });
  if (hold) throw new HoldError(hold);
  const { spec, program } = requireInstalled(croft, project, name);
  await prepareAssignment(croft, assignment);
  const env = { ...holderEnv(croft, project, spec), ...worktreeEnv(croft, assignment), [RUN_MARKER]: 'session' };
  const home = await makeHome(engineHome(croft, assignment), spec, env, croft.home);
  await rememberSecretsIn(croft, home.lent);
  const rights = rightsOf(croft, assignment, request);
  const own = { ...spec.env, ...spec.modes[rights.otherwise === 'allow' ? 'free' : 'asking'] };
  const bare = { file: program.file, args: program.args, cwd, env: own };
  const command = await confine(croft, assignment, bare, { spec, program, home, isReadOnly: canPlan });

  const scratch = scratchDir(croft, assignment);
  const callsFile = join(scratch, '.croft-calls');
  const tools = [process.execPath, acpToolsScript, callsFile, ...(canPlan ? ['plan'] : [])];
  const briefing = {
    instructions,
    canMessage: false,
    scratch: isConfined(assignment) ? scratch : undefined,
    engine: name,
  };
  const plan: Plan = {
    start: {
      name,
      advice: spec.advice,
      model: request.model ?? spec.model,
      patienceMs: croft.timings.engineMs,
      command,
      tools,
    },
    chat,
    transcript: chatFile(project, chat),
    signalsDir,
    nudgeFile: nudgeFile(croft.stateDir, ROOT_KEY),
    callsFile,
    brief: writeBrief(assignment, briefing) + quoteInstructions(croft, assignment, true),
    recap,
    rights,
  };
  const planFile = join(signalsDir, 'acp.json');
  makeDir(scratch);
  await writeAtomic(planFile, JSON.stringify(plan));
  croft.log(`${slugOf(project.key)}: launch ${role} with ${name} in chat ${chat}`);
  const resumed = existsSync(plan.transcript);
  return { ...nodeCommand(acpScript, 'hold', planFile), cwd, env, home: signalsDir, resumed, repaired: false };
}

/** Starts the engine in an empty folder, and opens a session. No model is asked. */
export function tryEngine(
  croft: Croft,
  project: Project,
  name: string,
): Promise<Session | { fault: string; hint?: string }> {
  const { spec, program } = requireInstalled(croft, project, name);
  return withTempDir(async (dir) => {
    const env = holderEnv(croft, project, spec);
    const home = await makeHome(join(dir, 'home'), spec, env, croft.home);
    const command = {
      file: program.file,
      args: program.args,
      cwd: join(dir, 'work'),
      env: { ...spec.env, ...spec.modes.asking, ...home.env },
    };
    const start: Start = { name, advice: spec.advice, model: spec.model, patienceMs: croft.timings.engineMs, command };
    makeDir(command.cwd);
    await writeAtomic(join(dir, 'start.json'), JSON.stringify(start));
    const { file, args } = nodeCommand(acpScript, 'try', join(dir, 'start.json'));
    const { stdout } = await execa(file, args, { env, extendEnv: false, stdin: 'ignore' });
    return JSON.parse(stdout) as Session;
  });
}
