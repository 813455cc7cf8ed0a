import { resolve } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { CroftError } from '../../../../schema/error.ts';
import { spokenId } from '../../../../schema/names.ts';
import { poll } from '../../../adapters/state/process.ts';
import type { Croft } from '../../../croft.ts';
import {
  markSeen,
  type MessageReport,
  type NamedAgent,
  readMessage,
  readSession,
  sendMessage,
} from '../../../features/agents/index.ts';
import { describeTask, whyNoMessage } from '../../../features/tasks/index.ts';
import { ensureUp } from '../background.ts';
import { openToWrite, type ReportOptions, requirePerson } from '../command.ts';
import { plain, print, printJson, remark } from '../output.ts';
import { namedTask } from '../tasks/subject.ts';
import { describeSession, namedAgent, offerTrust, sessionError } from './follow.ts';

const STAYS = 'The message stays in its inbox, and goes in once that is mended.';
const SESSION_LOOK_MS = 500;

interface SendOptions extends ReportOptions {
  command?: boolean;
  wait?: boolean;
  timeout: number;
  file?: string[];
}

/** Says what holds the message up, once for each cause, and throws where waiting cannot help. */
function watchSession(croft: Croft, agent: NamedAgent): (message: MessageReport) => Promise<void> {
  let said: string | undefined;
  let lookedAt = performance.now();
  return async ({ id, to }) => {
    if (performance.now() - lookedAt < SESSION_LOOK_MS) return;
    // Not `agent.id`: the message follows a project that is moved.
    const session = await readSession(croft, to);
    lookedAt = performance.now();
    // Read after the session, or a batch turn that has just ended would look like a message that is stuck.
    const { state, done } = readMessage(croft, id);
    if (!session || done) return;
    if (session.needsTrust && (await offerTrust(croft, agent))) return;
    const isStuck =
      session.needsTrust || (session.pid === null && ['failed', 'suspended', 'stopped'].includes(session.status));
    if (isStuck && state === 'pending') throw sessionError(session, STAYS);
    const news = ['waiting', 'queued'].includes(session.status) ? describeSession(session) : undefined;
    if (news && news !== said) remark(plain(news));
    said = news;
  };
}

async function awaitReply(croft: Croft, agent: NamedAgent, id: string, seconds: number): Promise<MessageReport> {
  const lookAtSession = watchSession(croft, agent);
  const answered = await poll(
    async () => {
      const message = readMessage(croft, id);
      if (message.done) return message;
      await lookAtSession(message);
      return undefined;
    },
    seconds * 1000 || Infinity,
  );
  if (answered) return answered;
  const fate =
    readMessage(croft, id).state === 'pending'
      ? 'The message is still in its inbox'
      : 'It has the message and is at work';
  throw new CroftError(
    'unavailable',
    `${spokenId(agent.id, agent.project)} has not replied within ${seconds} s`,
    `${fate}: see "croft attach ${spokenId(agent.id, agent.project)}".`,
  );
}

export async function sendCommand(address: string, words: string[], options: SendOptions): Promise<void> {
  const croft = await openToWrite(options);
  if (options.command) requirePerson(croft, 'send a command');
  const agent = await namedAgent(croft, address).catch(async (error: unknown) => {
    const taskState = await namedTask(croft, address).catch(() => undefined);
    throw taskState ? whyNoMessage(describeTask(taskState)) : error;
  });
  const given = words.join(' ');
  const message = given === '-' ? await readAll(process.stdin) : given;
  const sent = await sendMessage(croft, {
    to: agent.id,
    message,
    isCommand: options.command,
    files: options.file?.map((file) => resolve(file)),
  });
  await ensureUp(croft);
  if (!options.wait) {
    if (options.json) return printJson(sent);
    print(`Message ${sent.id} is in the inbox of ${spokenId(agent.id, agent.project)}.`);
    const session = await readSession(croft, agent.id);
    if (session?.reason) remark(plain(describeSession(session)));
    return;
  }
  const answered = await awaitReply(croft, agent, sent.id, options.timeout);
  await markSeen(croft, agent);
  if (options.json) printJson(answered);
  else if (answered.reply) print(process.stdout.isTTY ? plain(answered.reply) : answered.reply);
  if (answered.error === undefined) return;
  const hint = `If every message fails so, the cause is in its chat: "croft wake ${spokenId(agent.id, agent.project)} --new" begins another.`;
  throw new CroftError(
    'unavailable',
    `${spokenId(agent.id, agent.project)}: ${answered.error}`,
    answered.error.includes(' 400') ? hint : undefined,
  );
}
