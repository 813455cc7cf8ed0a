import { randomUUID } from 'node:crypto';
import dayjs from 'dayjs';
import { explainError } from '../../../schema/error.ts';
import { slugify, slugOf } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import type { TriggerRun } from '../../../schema/trigger.ts';
import { NO_USAGE, type Usage } from '../../../schema/usage.ts';
import { type ChatRun, listTranscripts, runChat } from '../../adapters/claude/index.ts';
import { chatsDir } from '../../adapters/tree/layout.ts';
import { readPrompt } from '../../adapters/tree/prompt-file.ts';
import type { Croft } from '../../croft.ts';
import { readChatIndex, triggerOf, triggerOrigin, updateChatIndex } from '../chats/index.ts';
import { tmuxEngine } from '../engines/index.ts';
import { isRefusalError, prepareLaunch, waitOut } from '../runs/index.ts';
import { mask } from '../secrets/index.ts';
import { addTask } from '../tasks/index.ts';
import { usageOfChat } from '../usage/index.ts';
import { sharedAssignment } from '../worktrees/index.ts';

export interface TriggerLaunch extends Omit<ChatRun, 'prompt' | 'maxTurns' | 'onSpawn'> {
  name: string;
  run: TriggerRun;
  context?: string;
  /** `before` is what its chat had used until then. */
  onSpawn: (pid: number, chat: string, before: Usage) => void;
}

export interface Launched {
  reply: string;
  error?: string;
  /** The API refused the account, so the run is to be made again. */
  isRefused?: boolean;
}

/** `session: resume` continues the trigger's latest chat, unless a person has archived it. */
function chooseChat(project: Project, name: string, { session }: TriggerRun): string {
  if (session === 'new') return randomUUID();
  const { chats } = readChatIndex(project.dir);
  const [latest] = listTranscripts(chatsDir(project))
    .filter(({ id }) => triggerOf(chats[id]) === name)
    .sort((a, b) => b.modified - a.modified);
  return latest && !chats[latest.id]?.archived ? latest.id : randomUUID();
}

async function runTurn(
  croft: Croft,
  project: Project,
  { name, run, context, onSpawn, ...limits }: TriggerLaunch,
): Promise<Launched> {
  // The prompt comes first, because a chat takes its title from its first words.
  const prompt = [readPrompt(project, run), context].filter(Boolean).join('\n\n');
  if (run.isolate) {
    const { model, permissionMode, tools } = run;
    const request = {
      // The context is a webhook's body, or another run's words.
      text: await mask(croft, project, prompt),
      name: `${slugify(name.slice(0, 40)) || 'run'}-${dayjs(croft.now()).format('YYYYMMDD-HHmmss')}`,
    };
    return {
      reply: `Queued the task ${(await addTask(croft, tmuxEngine(croft), project.key, request, { model, permissionMode, tools })).name}.`,
    };
  }
  const origin = triggerOrigin(name);
  const chat = chooseChat(project, name, run);
  const command = await prepareLaunch(croft, sharedAssignment(project, origin), {
    work: 'trigger',
    chat,
    model: run.model ?? project.model,
    permissionMode: run.permissionMode ?? project.permissionMode,
    tools: run.tools,
    deniedTools: run.deniedTools,
    instructions: `This is an unattended run of the trigger "${name}". Nobody can answer a question or approve a tool.`,
    mcpAs: `${slugOf(project.key)}/${origin}`,
  });
  await updateChatIndex(project.dir, ({ chats }) => void ((chats[chat] ??= {}).origin = origin));
  const before = command.resumed ? await usageOfChat(croft, project, chat) : NO_USAGE;
  const { text, denials, error, refusal } = await runChat(command, {
    ...limits,
    onSpawn: (pid) => onSpawn(pid, chat, before),
    prompt,
    maxTurns: run.maxTurns ?? project.maxTurns,
  });

  if (refusal) throw await waitOut(croft, project, refusal, run.model ?? project.model);
  const refused = denials.length > 0 ? `Permission to use ${denials.join(', ')} was refused` : undefined;
  return { reply: text, error: error ?? refused };
}

/** One `claude -p` turn of a trigger. Whatever goes wrong comes back as `error`. */
export function launchTrigger(croft: Croft, project: Project, given: TriggerLaunch): Promise<Launched> {
  return runTurn(croft, project, given).catch((error: unknown) => ({
    reply: '',
    error: explainError(error),
    isRefused: isRefusalError(error),
  }));
}
