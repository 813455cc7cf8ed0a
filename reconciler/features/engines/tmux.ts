/**
 * A run is an agent outside the roster, and its prompts go through the inbox. Its pane holds Claude Code, or the holder of an
 * engine that speaks the Agent Client Protocol.
 */
import { existsSync } from 'node:fs';
import { CLAUDE } from '../../../schema/engines.ts';
import { finishSchema } from '../../../schema/finish.ts';
import { parseAgentId } from '../../../schema/names.ts';
import { proposalSchema } from '../../../schema/plan.ts';
import type { Project } from '../../../schema/project.ts';
import {
  answerHook,
  readAddedTasks,
  readOutcome,
  type TurnOutcome,
  withoutDeclinedKey,
} from '../../adapters/claude/index.ts';
import { cachedReads } from '../../adapters/state/cache.ts';
import { stampOf } from '../../adapters/state/stamp.ts';
import type { Croft } from '../../croft.ts';
import {
  appoint,
  dismissAgent,
  findAgent,
  instruct,
  interrupt,
  parkAgent,
  readOpenRequests,
  sendMessage,
  Sessions,
  undelivered,
} from '../agents/index.ts';
import { chatFile } from '../chats/index.ts';
import { acpHold } from '../runs/index.ts';
import type { Engine, ObserveOptions, RunId, RunState, Turn } from './engine.ts';

/** The transcript is written a moment after the agent goes idle. */
const TRANSCRIPT_LAG_MS = 5000;

const outcomes = cachedReads<TurnOutcome | undefined>();

async function readTranscript(project: Project, chat: string): Promise<TurnOutcome | undefined> {
  const file = chatFile(project, chat);
  return existsSync(file) ? outcomes(file, stampOf([file]), () => readOutcome(file)) : undefined;
}

function turnOf(
  chat: string,
  { at, start, end, text, prompt, finish, denied, isAnew }: TurnOutcome,
  lastWords?: string,
): Turn {
  const turn = { id: `${chat} ${at ?? start}`, prompt, denied, isAnew };
  if (end === 'reply') return { ...turn, end, text: lastWords ?? text, finish: finishSchema.safeParse(finish).data };
  return { ...turn, end: end === 'interrupted' ? end : 'cut', text };
}

async function observe(
  croft: Croft,
  sessions: Sessions,
  run: RunId,
  { chat: known, tag, isFresh }: ObserveOptions = {},
): Promise<RunState | undefined> {
  const progress = await (isFresh ? new Sessions(croft) : sessions).progress(run);
  if (!progress) return undefined;
  const { state, phase, chat = known, isSuspended, isAsking, activeSince, reason, idleSince = 0, lastWords } = progress;
  const observed: RunState = {
    state,
    model: progress.model,
    activity: phase,
    chat,
    isSuspended,
    isAsking,
    activeSince,
    reason,
  };
  const project = croft.tree.get(parseAgentId(run)?.key ?? run);
  if (phase !== 'idle' || !project || chat === undefined) return observed;
  const outcome = await readTranscript(project, chat);
  const until = idleSince + TRANSCRIPT_LAG_MS;
  if (outcome?.end === 'open' && croft.now() < until) return { ...observed, activity: 'changing', until };
  return {
    ...observed,
    lastTurn: outcome && turnOf(chat, outcome, lastWords),
    promptFailure: tag === undefined ? undefined : undelivered(croft, tag),
  };
}

/** In the reconciler, `sessions` holds the latest look at the agents. */
export function tmuxEngine(croft: Croft, sessions = new Sessions(croft)): Engine {
  return {
    async preflight(project, engine = project.engine) {
      if (engine !== CLAUDE) return acpHold(croft, project, engine);
      if (project.docker) return undefined;
      const reason = await croft.preflight.fault(withoutDeclinedKey(croft.claude(project)));
      return reason === undefined ? undefined : { code: 'claude', reason };
    },
    open(run, { project, worktree }, { engine, recap, ...profile }, chat) {
      const other = engine === undefined || engine === CLAUDE ? {} : { engine, recap };
      return appoint(
        croft,
        project,
        run,
        { ...profile, ...other, branch: worktree?.branch, base: worktree?.base },
        chat,
      );
    },
    prompt: (run, tag, text) => instruct(croft, run, tag, text),
    async send(run, message) {
      await sendMessage(croft, { to: run, message });
    },
    observe: (run, options) => observe(croft, sessions, run, options),
    async lastTurn(project, chat) {
      const outcome = await readTranscript(project, chat);
      return outcome && turnOf(chat, outcome);
    },
    async proposals(project, chat) {
      const file = chatFile(project, chat);
      const inputs = existsSync(file) ? await readAddedTasks(file) : [];
      return inputs.flatMap((input) => proposalSchema.safeParse(input).data ?? []);
    },
    requests: async (run) =>
      (await readOpenRequests(croft, run)).map(
        ({ id, session_id, kind, tool, input, cwd, grants, since, subagent }) => ({
          id,
          session_id,
          kind,
          tool,
          input,
          cwd,
          grants,
          since,
          subagent,
        }),
      ),
    async answer(run, id, answer) {
      const request = (await readOpenRequests(croft, run)).find((each) => each.id === id);
      return request !== undefined && answerHook(request, answer);
    },
    cancel: (run) => interrupt(croft, findAgent(croft, run)),
    park: (run) => parkAgent(croft, run),
    vacate: (run) => dismissAgent(croft, run, { keepsMessages: true }),
    close: (run) => dismissAgent(croft, run),
  };
}
