/** Gives an engine the prompts that Croft or a person has for it, one at a time, and keeps what comes of each. */
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { explainError } from '../../../schema/error.ts';
import { finishSchema } from '../../../schema/finish.ts';
import { gistOf } from '../../../schema/request.ts';
import { oneLine } from '../../../schema/words.ts';
import { AnswerError, connect, type Connection, type Listener } from '../../adapters/acp/connection.ts';
import type { Plan } from '../../adapters/acp/plan.ts';
import { openSession } from '../../adapters/acp/session.ts';
import { Turn, type TurnEnd, type TurnListener } from '../../adapters/acp/turn.ts';
import {
  callNameOf,
  ChatWriter,
  readChatEnd,
  readOutcome,
  Reporter,
  takePluginMessage,
} from '../../adapters/claude/index.ts';
import { openScreen } from './screen.ts';
import { followToolCalls } from './tool-calls.ts';

const POLL_MS = 100;
/** How long an engine may take to end a turn that was stopped, before its process is ended. */
const STOP_MS = 5000;

/** Between turns. An engine that loads a session tells all of it again. */
export const NOBODY_LISTENS: Listener = {
  onUpdate() {},
  onPermission: async () => ({ outcome: { outcome: 'cancelled' } }),
  onQuestion: async () => ({ action: 'cancel' }),
};

function listenerOf(chat: ChatWriter, reporter: Reporter, show: (text: string) => void): TurnListener {
  return {
    said(text) {
      chat.said(text);
      show(text);
    },
    called({ id, tool, input }) {
      chat.called(id, tool, input);
      show(`· ${oneLine(gistOf({ kind: 'permission', tool, input }), 200)}`);
    },
    returned(id, output, how) {
      chat.returned(id, output, how);
      if (output.trim() !== '') show(`  ${oneLine(output, 200)}`);
    },
    spent: (tokens) => chat.spent(tokens),
    cost: (usd) => chat.cost(usd),
    ask(request, signal) {
      show('It waits for you. Answer with "croft answer", or on the site.');
      return reporter.ask(request, signal);
    },
  };
}

async function recapOf({ recap, transcript }: Plan): Promise<string> {
  const { end, text, finish } = (await readOutcome(transcript)) ?? {};
  const summary = finishSchema.safeParse(finish).data?.summary ?? (end === 'reply' ? text : undefined);
  return [recap, summary && `Your last summary of the work:\n\n${summary}`].filter(Boolean).join('\n\n');
}

/** One process of the engine, with its session open. */
interface Running {
  connection: Connection;
  sessionId: string;
  chat: ChatWriter;
  program: string;
  /** Goes before its first prompt. */
  lead?: { brief: string; isAnew: boolean };
}

async function startEngine(plan: Plan, listener: Listener): Promise<Running> {
  const { start, transcript } = plan;
  const connection = connect(start, listener);
  try {
    const end = await readChatEnd(transcript);
    const earlier = end.session?.engine === start.name ? end.session.session : undefined;
    const { id, isResumed, model = start.name, program = start.name } = await openSession(connection, start, earlier);
    const chat = new ChatWriter(transcript, end, {
      chat: plan.chat,
      cwd: start.command.cwd,
      engine: start.name,
      model,
    });
    const isAnew = !isResumed && end.last !== undefined;
    const brief = [plan.brief, isAnew && (await recapOf(plan))].filter(Boolean).join('\n\n');
    return { connection, sessionId: id, chat, program, lead: isResumed ? undefined : { brief, isAnew } };
  } catch (error) {
    connection.kill();
    throw error;
  }
}

class Holder {
  readonly #plan: Plan;
  readonly #reporter: Reporter;
  readonly #readToolCalls: ReturnType<typeof followToolCalls>;
  readonly #typed: string[] = [];
  readonly #show = openScreen({ onText: (text) => this.#onText(text), onEscape: () => this.#onEscape() });
  #running: Running | undefined;
  #turn: Turn | undefined;

  constructor(plan: Plan) {
    this.#plan = plan;
    this.#reporter = new Reporter({ ...plan, cwd: plan.start.command.cwd });
    this.#readToolCalls = followToolCalls(plan.callsFile);
  }

  #onText(text: string): void {
    if (this.#reporter.isAsking)
      return this.#show('That was not sent. First answer with "croft answer", or on the site.');
    this.#typed.push(text);
    if (this.#turn) this.#show('That is sent when this turn ends. It is lost if the agent is suspended first.');
  }

  #onEscape(): void {
    const stopped = this.#turn;
    stopped?.stop();
    setTimeout(() => stopped && stopped === this.#turn && this.#running?.connection.kill(), STOP_MS);
  }

  async #start(): Promise<Running> {
    this.#running = await startEngine(this.#plan, {
      onUpdate: (update) => this.#turn?.onUpdate(update),
      onPermission: (request) => (this.#turn ?? NOBODY_LISTENS).onPermission(request),
      onQuestion: (request) => (this.#turn ?? NOBODY_LISTENS).onQuestion(request),
    });
    return this.#running;
  }

  #takePrompt({ program }: Running): string | undefined {
    let prompt = this.#typed.shift();
    if (prompt !== undefined) return prompt;
    takePluginMessage(this.#plan.signalsDir, (pluginMessage) => {
      if (!('text' in pluginMessage)) return `${program} takes no command from Croft`;
      prompt = pluginMessage.text;
      return undefined;
    });
    return prompt;
  }

  /** Says whether it had to end the process. */
  async #takeTurn(running: Running, prompt: string): Promise<boolean> {
    const { connection, sessionId, chat, lead } = running;
    const turn = new Turn(listenerOf(chat, this.#reporter, this.#show), this.#plan.rights);
    this.#turn = turn;
    chat.beginTurn(prompt);
    this.#reporter.beginTurn(prompt);
    this.#show(`\n> ${prompt}\n`);
    if (lead) chat.beginSession(sessionId, lead.isAnew);
    running.lead = undefined;
    const { end, text, refusal } = await turn
      .run(connection, sessionId, lead ? `<brief>\n${lead.brief}\n</brief>\n\n${prompt}` : prompt)
      .catch((error: unknown): TurnEnd => ({
        end: 'error',
        text: explainError(error),
        refusal: error instanceof AnswerError ? error.kind : undefined,
      }));
    if (turn.wasInCommand) {
      connection.kill();
      await connection.ended;
    }
    // Whatever the engine calls Croft's tools, the chat has them under the names that Croft looks for.
    for (const { tool, input } of this.#readToolCalls()) {
      const id = randomUUID();
      chat.called(id, callNameOf(tool), input);
      chat.returned(id, 'Noted.', 'done');
    }
    chat.endTurn(end, text);
    this.#turn = undefined;
    this.#reporter.endTurn(end, text, refusal);
    this.#show(end === 'interrupted' ? 'Interrupted.' : text);
    return turn.wasInCommand;
  }

  async #serve(): Promise<never> {
    let running = await this.#start();
    this.#reporter.ready();
    this.#show(`${running.program}. Type a message, or press Esc to stop a turn.`);
    for (;;) {
      await sleep(POLL_MS);
      if (running.connection.hasEnded()) throw await running.connection.ended;
      const prompt = this.#takePrompt(running);
      if (prompt !== undefined && (await this.#takeTurn(running, prompt))) running = await this.#start();
    }
  }

  async hold(): Promise<void> {
    const reason = await this.#serve().catch(explainError);
    this.#reporter.fail(reason);
    this.#show(reason);
    this.#running?.connection.kill();
  }
}

/** Resolves when the engine has ended, or could not start. */
export const hold = (plan: Plan): Promise<void> => new Holder(plan).hold();
