/** The only two ways to a model: one that works in a project, and one that only answers a question. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CroftError } from '../../../schema/error.ts';
import { slugOf } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { plural } from '../../../schema/words.ts';
import {
  chatFlags,
  type Claude,
  gaugesDir,
  grantTrust,
  installMod,
  isTrusted,
  linkChats,
  ownTranscript,
  profileFlags,
  RefusalError,
  repairChat,
  runStructured,
  type StructuredRun,
  withoutDeclinedKey,
} from '../../adapters/claude/index.ts';
import type { Refusal } from '../../adapters/engine/accounts.ts';
import { RUN_MARKER } from '../../adapters/shell/environment.ts';
import { makeDir } from '../../adapters/state/disk.ts';
import { inTurn } from '../../adapters/state/lock.ts';
import { chatsDir } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { catchUp, chatFile, updateChatIndex } from '../chats/index.ts';
import { noteLimit } from '../limits/index.ts';
import { noteSweep } from '../usage/index.ts';
import type { Assignment } from '../worktrees/index.ts';
import { launchAcp } from './acp.ts';
import { admit, type Cause, HoldError, limitHold } from './admit.ts';
import { collectChat, describeClash, findClash, isLinked } from './chat-folders.ts';
import { prepareAssignment } from './commands.ts';
import { confineAgent } from './confine-agent.ts';
import { requireConfinement } from './confinement.ts';
import { contextOf, lendAllSkills, quoteInstructions, saveBrief } from './context.ts';
import { roleDir } from './places.ts';
import { worktreeEnv } from './policy.ts';
import { launchProfileOf } from './profile.ts';
import type { Launch, LaunchRequest } from './request.ts';
import { installFinish, installRelay } from './tools.ts';

/** The caller has weighed pause and the ceiling. What holds even a person's run is checked here, so that none can skip it. */
async function requireAdmitted(croft: Croft, project: Project, cause: Pick<Cause, 'work' | 'dir'>): Promise<void> {
  const hold = await admit(croft, project, cause);
  if (hold) throw new HoldError(hold);
}

async function requireClaude(croft: Croft, claude: Claude, canLogIn = false): Promise<void> {
  const reason = await croft.preflight.fault(claude, { canLogIn });
  if (reason !== undefined) throw new HoldError({ code: 'claude', reason });
}

function record({ log }: Croft, { key }: Project, what: string): void {
  log(`${slugOf(key)}: launch ${what}`);
}

async function repair(croft: Croft, project: Project, chat: string, transcript: string): Promise<boolean> {
  const gaps = await repairChat(transcript);
  if (gaps === 0) return false;
  croft.log(
    `${slugOf(project.key)}: chat ${chat} had lost records in ${plural(gaps, 'place')}, and the rest is joined up`,
  );
  await updateChatIndex(
    project.dir,
    ({ chats }) => void (chats[chat] = { ...chats[chat], gaps: (chats[chat]?.gaps ?? 0) + gaps }),
  );
  return true;
}

/** Puts the chat where the Claude Code with this config directory looks for it. */
async function prepareChat(
  croft: Croft,
  { project, dir: cwd }: Assignment,
  home: string,
  chat: string,
): Promise<Pick<Launch, 'resumed' | 'repaired'>> {
  const transcript = ownTranscript({ home }, cwd, chat);
  if (isLinked(project, cwd)) await inTurn(cwd, () => linkChats({ home }, cwd, chatsDir(project), croft.root));
  else await collectChat(croft, project, chat).then(() => catchUp(croft.chats, transcript, chatFile(project, chat)));
  const resumed = existsSync(transcript);
  return { resumed, repaired: resumed && (await repair(croft, project, chat, transcript)) };
}

/** Readies the directory, the chat and the command of a run, and records it in the log. */
export async function prepareLaunch(croft: Croft, assignment: Assignment, request: LaunchRequest): Promise<Launch> {
  const { project, role, dir: cwd, worktree } = assignment;
  const { work, chat, signalsDir, engine } = request;
  if (engine !== undefined && signalsDir !== undefined)
    return launchAcp(croft, assignment, engine, { ...request, signalsDir });
  // A worktree is trusted along with its repository.
  await requireAdmitted(croft, project, { work, dir: worktree ? project.workingDir : cwd });
  const kind = work === 'session' ? work : 'print';
  const confinement = await requireConfinement(croft, assignment, kind, roleDir(croft, assignment));
  const claude = work === 'session' ? croft.claude(project) : withoutDeclinedKey(croft.claude(project));
  // A confinement with a system of its own has a Claude Code of its own, of which this machine's says nothing.
  const hasOwnClaude = confinement?.ownHome !== undefined;
  if (!hasOwnClaude) await requireClaude(croft, claude, request.canLogIn);
  const clash = findClash(croft, project);
  if (clash) throw new CroftError('conflict', describeClash(clash), 'Rename one of the two folders.');

  await prepareAssignment(croft, assignment);
  // Claude Code extends trust to a worktree only from the top of an ordinary repository.
  if (worktree && isTrusted(claude, project.workingDir) && !isTrusted(claude, cwd)) await grantTrust(claude, [cwd]);
  if (signalsDir) makeDir(signalsDir);
  const mod =
    signalsDir !== undefined && work === 'session' && !hasOwnClaude
      ? await installMod(join(croft.stateDir, 'mod'), signalsDir, gaugesDir(croft.stateDir, project.account))
      : undefined;
  await installRelay(croft);
  const profile = launchProfileOf(croft, assignment, request);
  if (signalsDir !== undefined && profile.canFinish) await installFinish(signalsDir, profile.canPlan);

  const isGated = confinement !== undefined && !hasOwnClaude;
  // A trigger that is not behind a gate works in the project's own folder, and finds the notes and skills by itself.
  const ownDir = signalsDir ?? (isGated ? roleDir(croft, assignment) : undefined);
  const skills = ownDir === undefined ? [] : lendAllSkills(assignment, ownDir, isGated);
  const env = { ...claude.env, ...worktreeEnv(croft, assignment), ...mod?.env, [RUN_MARKER]: work };
  const start = { claude, command: { file: claude.bin, args: [], cwd, env }, chat, profile, plugins: skills };
  const { command, home, container, gate } = await confineAgent(croft, assignment, confinement, start);
  const { resumed, repaired } = await prepareChat(croft, assignment, home, chat);

  const brief = profile.brief + quoteInstructions(croft, assignment, isGated);
  const extras = {
    briefFile: ownDir === undefined ? undefined : await saveBrief(ownDir, brief),
    plugins: [...skills, ...(mod ? [mod.plugin] : [])],
    context: signalsDir === undefined ? undefined : contextOf(croft, assignment),
    gate,
  };
  const flags = [...profileFlags(profile, extras), ...chatFlags(chat, resumed)];
  record(croft, project, `${role} as a ${work} in chat ${chat}`);
  return { ...command, args: [...command.args, ...flags], home, container, resumed, repaired };
}

/** One model call with no tools, directory or chat. Gives the unchecked answer. */
export async function launchSweep(croft: Croft, project: Project, run: StructuredRun): Promise<unknown> {
  await requireAdmitted(croft, project, { work: 'sweep' });
  const claude = withoutDeclinedKey(croft.claude(project));
  await requireClaude(croft, claude);
  record(croft, project, 'a sweep');
  try {
    return await runStructured(claude, { ...run, onUsage: (usage) => noteSweep(croft, project, usage) });
  } catch (error) {
    throw error instanceof RefusalError ? await waitOut(croft, project, error.refusal, run.model) : error;
  }
}

/** Has the account's work wait. Gives the error that says why. */
export async function waitOut(
  croft: Croft,
  project: Project,
  refusal: Refusal,
  model: string | undefined,
): Promise<HoldError> {
  await noteLimit(croft, project, refusal, model);
  return new HoldError(limitHold(croft, project) ?? { code: 'limited', reason: refusal.text });
}
