import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { CroftError, explainError } from '../../../../schema/error.ts';
import { type Agent, type Project, startsByItself } from '../../../../schema/project.ts';
import { clearSignals, isUnbegun, openQuestion, printFlags } from '../../../adapters/claude/index.ts';
import { isInside } from '../../../adapters/state/disk.ts';
import type { Label } from '../../../adapters/tmux/label.ts';
import { startPane } from '../../../adapters/tmux/panes.ts';
import { type Program, writeScript } from '../../../adapters/tmux/script.ts';
import type { Croft } from '../../../croft.ts';
import type { Step } from '../../../loop/controller.ts';
import { readForgotten } from '../../backup/index.ts';
import { chatFile, familyOf, readChatIndex } from '../../chats/index.ts';
import {
  collectChat,
  fingerprintOf,
  HoldError,
  isLinked,
  isRefusalError,
  type Launch,
  prepareLaunch,
} from '../../runs/index.ts';
import type { ObservedAgent, RunningAgent } from '../fleet.ts';
import { aimAt } from '../messages/arrival.ts';
import { withChats } from '../messages/destination.ts';
import { wordsOf } from '../messages/inbox.ts';
import { assignmentOf, runOptionsOf } from '../process.ts';
import { type AgentRecord, runDir, updateRecord } from '../records.ts';
import { type Demand, wantedChat } from '../rules.ts';
import { beginAttempt } from './deliver.ts';
import { batchFiles, failed } from './exit.ts';
import { stepOf } from './step.ts';

const BECAUSE: Record<Demand, string> = {
  attach: 'you are attaching to it',
  wake: 'it was woken',
  message: 'it has a message',
  always: 'it has "run: always"',
};

const isBlank = async (project: Project, chat: string): Promise<boolean> =>
  existsSync(chatFile(project, chat)) && isUnbegun(chatFile(project, chat));

/** Claude Code cannot resume a chat in which nothing was said, so a new one takes its place wherever it is wanted. */
async function replaceBlank({ stateDir }: Croft, id: string, blank: string): Promise<string> {
  const chat = randomUUID();
  await updateRecord(stateDir, id, (record) => ({
    wake: record.wake?.chat === blank ? { ...record.wake, chat } : record.wake,
    sentTo: withChats(record, (each) => (each === blank ? chat : each)),
  }));
  return chat;
}

/** An agent that opens another chat only for a message goes back to its own afterwards. */
async function planReturn(croft: Croft, project: Project, { id, name }: ObservedAgent, visited: string): Promise<void> {
  const own = readChatIndex(project.dir).current[name];
  if (own === undefined || own === visited) return;
  await updateRecord(croft.stateDir, id, ({ wake }) => ({ wake: { at: 0, ...wake, chat: wake?.chat ?? own } }));
}

async function chooseChat(croft: Croft, project: Project, agent: ObservedAgent): Promise<string> {
  const { id, name, record } = agent;
  const wanted = wantedChat(agent, croft, croft.now());
  if (wanted !== undefined) {
    if (record.wake?.chat === undefined) await planReturn(croft, project, agent, wanted);
    return (await isBlank(project, wanted)) ? replaceBlank(croft, id, wanted) : wanted;
  }
  const index = readChatIndex(project.dir);
  const chat = index.current[name] ?? record.chat;
  if (chat === undefined || (await readForgotten(croft).catch(() => undefined))?.has(familyOf(chat)))
    return randomUUID();
  await collectChat(croft, project, chat);
  const hadTranscript = chat in index.chats || chat === record.chat;
  if (hadTranscript && !existsSync(chatFile(project, chat))) {
    const hint = `Put it back, or begin a new chat with "croft wake ${id} --new".`;
    throw new CroftError('not_found', `Its transcript ${chatFile(project, chat)} is missing`, hint);
  }
  return (await isBlank(project, chat)) ? randomUUID() : chat;
}

async function asBatchTurn(
  croft: Croft,
  id: string,
  command: Launch,
  text: string,
  maxTurns: number,
): Promise<Program> {
  const { stdin, stdout } = batchFiles(croft, id);
  for (const file of [stdin, stdout]) await rm(file, { force: true });
  await writeFile(stdin, text, { mode: 0o600 });
  return { ...command, args: [...command.args, ...printFlags(maxTurns)], stdin, stdout };
}

/** Clears only the wake that we acted on. A newer one, or one for another chat than the open one, must cause another start. */
function meetWake(seen: AgentRecord, { wake }: AgentRecord, chat: string | undefined): AgentRecord {
  return wake?.at === seen.wake?.at && (wake?.chat ?? chat) === chat ? { wake: undefined } : {};
}

async function launchAgent(
  croft: Croft,
  agent: ObservedAgent,
  project: Project,
  config: Agent,
  demand: Demand,
): Promise<void> {
  const { id, message } = agent;
  const { engine } = agent.record.post ?? {};
  const batch = project.driveMode === 'batch' && demand === 'message' && engine === undefined;
  const chat = await chooseChat(croft, project, agent);
  const assignment = assignmentOf(project, agent.name, agent.record);
  const runOptions = runOptionsOf(croft, agent, config);
  const work = batch ? 'batch' : 'session';
  const launched = await prepareLaunch(croft, assignment, { ...runOptions, work, chat, canLogIn: demand === 'attach' });

  clearSignals(runDir(croft.stateDir, id), launched.resumed);
  const question = batch || engine !== undefined ? undefined : openQuestion(croft.claude(project), launched.cwd);
  let program: Program = launched;
  if (message && batch) {
    const attempt = await beginAttempt(
      croft,
      await aimAt(message, chat, launched.resumed ? chatFile(project, chat) : undefined),
    );
    if (!attempt) return;
    program = await asBatchTurn(croft, id, launched, wordsOf(attempt), project.maxTurns);
  }
  const label: Label = {
    id,
    startedAt: croft.now(),
    always: config.run === 'always' && startsByItself(project, croft.machine),
    chat,
    resumed: launched.resumed,
    repaired: launched.repaired,
    fingerprint: fingerprintOf(croft, assignment, runOptions),
    cwd: launched.cwd,
    home: isInside(croft.stateDir, launched.home) ? relative(croft.stateDir, launched.home) : launched.home,
    linked: engine !== undefined || isLinked(project, launched.cwd),
    engine,
    container: launched.container,
    batch,
    question,
  };
  const script = join(croft.stateDir, `start-${id}.sh`);
  await writeScript(script, program);
  try {
    await startPane(croft.tmux, { sessionName: id, paneId: agent.pane?.id, script, label });
  } catch (error) {
    // It holds the environment, and only a script that runs deletes itself.
    await rm(script, { force: true });
    throw error;
  }
  await updateRecord(croft.stateDir, id, (record) => ({
    ...meetWake(agent.record, record, chat),
    running: true,
    startedIn: chat,
    failure: undefined,
    depth: demand === 'message' ? message?.depth : record.depth,
  }));
}

export function start(agent: ObservedAgent, demand: Demand): Step {
  const { id, project, config } = agent;
  return stepOf(agent, 'start', `Start ${id}: ${BECAUSE[demand]}`, async (croft) => {
    try {
      if (project && config) await launchAgent(croft, agent, project, config, demand);
    } catch (error) {
      if (isRefusalError(error)) return;
      const needsTrust = (error instanceof HoldError && error.hold.code === 'untrusted') || undefined;
      await updateRecord(croft.stateDir, id, (record) => {
        const { wake } = record;
        // A wake that has come in since may ask for something else, and gets a try of its own.
        if ((wake?.at ?? 0) !== (agent.record.wake?.at ?? 0)) return {};
        // The wake stays, to be tried again; an attach that has given up must not pass the cap later.
        return {
          ...failed(record, { reason: explainError(error), needsTrust }, croft.now()),
          wake: wake && { ...wake, force: undefined },
        };
      });
    }
  });
}

/** For an agent found running that was woken again, or that Croft has no record of having started. */
export function adopt(agent: RunningAgent): Step {
  const { id, record: seen } = agent;
  return stepOf(agent, 'adopt', `Note that ${id} is running`, (croft) =>
    updateRecord(croft.stateDir, id, (record) => ({
      ...meetWake(seen, record, agent.chat),
      running: true,
      failure: undefined,
    })),
  );
}
