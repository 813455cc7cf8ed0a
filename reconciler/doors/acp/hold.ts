/** Gives an engine the prompts that Croft or a person has for it, one at a time, and keeps what comes of each. */
import { randomUUID } from 'node:crypto';
import { explainError } from '../../../schema/error.ts';
import { finishSchema } from '../../../schema/finish.ts';
import { gistOf } from '../../../schema/request.ts';
import { oneLine } from '../../../schema/words.ts';
import { connect, type Connection, type Listener } from '../../adapters/acp/connection.ts';
import type { Plan } from '../../adapters/acp/plan.ts';
import { openSession } from '../../adapters/acp/session.ts';
import { Turn, type TurnEnd, type TurnListener } from '../../adapters/acp/turn.ts';
import { callNameOf, ChatWriter, readChatEnd, readOutcome, Reporter, takeErrand } from '../../adapters/claude/index.ts';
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

/** Resolves when the engine has ended, or could not start. */
export async function hold(plan: Plan): Promise<void> {
  const { start, transcript, signalsDir } = plan;
  const { cwd } = start.command;
  const reporter = new Reporter({ ...plan, cwd });
  const readToolCalls = followToolCalls(plan.callsFile);
  const typed: string[] = [];
  let turn: Turn | undefined;
  let underWay: Promise<void> | undefined;
  const connection: Connection = connect(start, {
    onUpdate: (update) => turn?.onUpdate(update),
    onPermission: (request) => (turn ?? NOBODY_LISTENS).onPermission(request),
    onQuestion: (request) => (turn ?? NOBODY_LISTENS).onQuestion(request),
  });
  const show = openScreen({
    onLine: (text) => typed.push(text),
    onEscape() {
      const stopped = turn;
      stopped?.stop();
      setTimeout(() => stopped && stopped === turn && connection.kill(), STOP_MS);
    },
  });

  try {
    const end = await readChatEnd(transcript);
    const session = await openSession(
      connection,
      start,
      end.session?.engine === start.name ? end.session.session : undefined,
    );
    const isAnew = !session.isResumed && end.last !== undefined;
    const chat = new ChatWriter(transcript, end, {
      chat: plan.chat,
      cwd,
      engine: start.name,
      model: session.model ?? start.name,
    });
    let brief = session.isResumed
      ? undefined
      : [plan.brief, isAnew && (await recapOf(plan))].filter(Boolean).join('\n\n');

    async function takeTurn(prompt: string): Promise<void> {
      turn = new Turn(listenerOf(chat, reporter, show), plan.rights);
      chat.beginTurn(prompt);
      reporter.beginTurn(prompt);
      show(`\n> ${prompt}\n`);
      const lead = brief === undefined ? '' : `<brief>\n${brief}\n</brief>\n\n`;
      if (brief !== undefined) chat.beginSession(session.id, isAnew);
      brief = undefined;
      const { end, text } = await turn
        .run(connection, session.id, lead + prompt)
        .catch((error: unknown): TurnEnd => ({ end: 'error', text: explainError(error) }));
      // Whatever the engine calls Croft's tools, the chat has them under the names that Croft looks for.
      for (const { tool, input } of readToolCalls()) {
        const id = randomUUID();
        chat.called(id, callNameOf(tool), input);
        chat.returned(id, 'Noted.', 'done');
      }
      chat.endTurn(end, text);
      turn = undefined;
      reporter.endTurn(end, text);
      show(end === 'interrupted' ? 'Interrupted.' : text);
    }

    const watch = setInterval(() => {
      const [line] = turn ? [] : typed.splice(0, 1);
      if (line !== undefined) underWay = takeTurn(line);
      if (turn) return;
      takeErrand(signalsDir, (errand) => {
        if (!('text' in errand)) return `${start.name} takes no command from Croft`;
        underWay = takeTurn(errand.text);
        return undefined;
      });
    }, POLL_MS);
    reporter.ready();
    show(`${session.program ?? start.name}. Type a message, or press Esc to stop a turn.`);
    const fault = await connection.ended;
    clearInterval(watch);
    await underWay;
    throw fault;
  } catch (error) {
    reporter.fail(explainError(error));
    show(explainError(error));
    connection.kill();
  }
}
