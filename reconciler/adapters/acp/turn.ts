/** One prompt and all that follows it, from the protocol's updates and requests to what Croft keeps of a turn. */
import * as acp from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { AgentRequest, Answer } from '../../../schema/request.ts';
import type { Tokens } from '../../../schema/usage.ts';
import { oneLine } from '../../../schema/words.ts';
import { type Call, callOf, isCroftsTool, mergeCall, outputOf } from './calls.ts';
import { AnswerError, type Connection, type Listener } from './connection.ts';
import { readForm } from './questions.ts';
import { judge, type Rights } from './rights.ts';

const MAX_OUTPUT = 30_000;
/** How often a turn that a denial has ended is taken up again. */
const MAX_FOLLOW_UPS = 5;

export interface TurnListener {
  /** Words that more of the turn follows. */
  said: (text: string) => void;
  called: (call: Call) => void;
  returned: (id: string, output: string, how: 'done' | 'failed' | 'denied') => void;
  spent: (tokens: Tokens) => void;
  /** What the whole session has cost so far. */
  cost: (usd: number) => void;
  /** Undefined once the signal is aborted. */
  ask: (request: Pick<AgentRequest, 'tool' | 'input' | 'grants'>, signal: AbortSignal) => Promise<Answer | undefined>;
}

export interface TurnEnd {
  end: 'reply' | 'error' | 'interrupted';
  text: string;
  /** For an error that may pass. */
  refusal?: AnswerError['kind'];
}

/** Neither is in the stable protocol, though agents send them. */
const count = z.number().catch(0);
const withUsage = z.object({
  usage: z.object({ inputTokens: count, outputTokens: count, cachedReadTokens: count, cachedWriteTokens: count }),
});
/** Codex ends a turn that its API has refused as it ends any other, with the error as its last words. Only this tells. */
const withCodexError = z.object({ codex: z.object({ threadStatus: z.object({ type: z.literal('systemError') }) }) });
const withOutput = z.object({ terminal_output_delta: z.object({ data: z.string() }) });

interface Followed {
  update: acp.ToolCallUpdate;
  printed: string;
  told?: 'call' | 'result';
}

export class Turn implements Listener {
  readonly #to: TurnListener;
  readonly #rights: Rights;
  readonly #stop = new AbortController();
  readonly #calls = new Map<string, Followed>();
  #message: { id?: string | null; text: string } = { text: '' };
  #lastWords = '';
  #hasFailed = false;
  /** What the agent has yet to hear. The protocol carries no reason for a denial, and some agents end their turn at one. */
  #denial: { text: string; hasReason: boolean } | undefined;

  constructor(to: TurnListener, rights: Rights) {
    this.#to = to;
    this.#rights = rights;
  }

  #flush(): void {
    const text = this.#message.text.trim();
    if (text !== '') this.#to.said((this.#lastWords = text));
    this.#message = { text: '' };
  }

  /** A call is told once its input is known, which a pending one's may not be. */
  #follow(update: acp.ToolCallUpdate, isAsking = false): Call {
    const entry = this.#calls.get(update.toolCallId) ?? { update, printed: '' };
    this.#calls.set(update.toolCallId, entry);
    entry.update = mergeCall(entry.update, update);
    entry.printed = (entry.printed + (withOutput.safeParse(update._meta).data?.terminal_output_delta.data ?? '')).slice(
      -MAX_OUTPUT,
    );
    const call = callOf(entry.update);
    const { status } = entry.update;
    const hasBegun = isAsking || (status ?? 'pending') !== 'pending';
    // Croft's server tells of the calls that reach it.
    if (!entry.told && (isCroftsTool(call.tool) ? status === 'failed' : hasBegun)) {
      this.#flush();
      this.#to.called(call);
      entry.told = 'call';
    }
    if (status === 'completed' || status === 'failed')
      this.#close(
        call.id,
        outputOf(entry.update, entry.printed).slice(-MAX_OUTPUT),
        status === 'failed' ? status : 'done',
      );
    return call;
  }

  #close(id: string, ...result: [output: string, how: 'done' | 'failed' | 'denied']): void {
    const entry = this.#calls.get(id);
    if (entry?.told !== 'call') return;
    entry.told = 'result';
    this.#to.returned(id, ...result);
  }

  onUpdate(update: acp.SessionUpdate): void {
    if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') this.#follow(update);
    if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD') this.#to.cost(update.cost.amount);
    if (update.sessionUpdate === 'session_info_update' && withCodexError.safeParse(update._meta).success)
      this.#hasFailed = true;
    if (update.sessionUpdate !== 'agent_message_chunk' || update.content.type !== 'text') return;
    if (update.messageId !== this.#message.id) this.#flush();
    this.#message = { id: update.messageId, text: this.#message.text + update.content.text };
    if (!this.#denial?.hasReason) this.#denial = undefined;
  }

  async onPermission({ toolCall, options }: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse> {
    const call = this.#follow(toolCall, true);
    const optionOf = (...kinds: acp.PermissionOptionKind[]): acp.PermissionOption | undefined =>
      kinds.flatMap((kind) => options.filter((option) => option.kind === kind))[0];
    const ruling = judge(call, this.#rights);
    const grants = [optionOf('allow_always')?.name ?? []].flat();
    const answer: Answer | undefined =
      ruling === 'ask' ? await this.#to.ask({ ...call, grants }, this.#stop.signal) : { decision: ruling };
    if (answer?.decision === 'deny') {
      const text = `Your call of ${call.tool} was denied.${answer.message ? ` ${answer.message}` : ''}`;
      this.#denial = { text, hasReason: Boolean(answer.message) };
      this.#close(call.id, text, 'denied');
    }
    const chosen = {
      allow: optionOf('allow_once', 'allow_always'),
      'allow-session': optionOf('allow_always'),
      deny: optionOf('reject_once', 'reject_always'),
    };
    const option = answer && chosen[answer.decision];
    return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
  }

  async onQuestion(request: acp.CreateElicitationRequest): Promise<acp.CreateElicitationResponse> {
    const form = 'requestedSchema' in request ? readForm(request.message, request.requestedSchema) : undefined;
    if (!form) return { action: 'decline' };
    const answer = await this.#to.ask(
      { tool: 'AskUserQuestion', input: { questions: form.questions }, grants: [] },
      this.#stop.signal,
    );
    if (!answer) return { action: 'cancel' };
    return answer.decision === 'deny'
      ? { action: 'decline' }
      : { action: 'accept', content: form.fillIn(answer.answers) };
  }

  /** Whether a command was running when the turn was stopped. An engine may leave that running. */
  wasInCommand = false;

  stop(): void {
    const isRunning = ({ update, told }: Followed): boolean => update.kind === 'execute' && told === 'call';
    this.wasInCommand ||= [...this.#calls.values()].some(isRunning);
    this.#stop.abort();
  }

  async #prompt({ agent, answerOf }: Connection, sessionId: string, text: string): Promise<acp.StopReason> {
    const { prompt } = acp.methods.agent.session;
    const response = await answerOf(agent.request(prompt, { sessionId, prompt: [{ type: 'text', text }] }));
    const { usage } = withUsage.safeParse(response).data ?? {};
    if (usage)
      this.#to.spent({
        input: usage.inputTokens,
        output: usage.outputTokens,
        cacheRead: usage.cachedReadTokens,
        cacheWrite: usage.cachedWriteTokens,
      });
    return response.stopReason;
  }

  /** Throws where the engine has died, or has answered with an error. */
  async run(connection: Connection, sessionId: string, text: string): Promise<TurnEnd> {
    const { signal } = this.#stop;
    const cancel = (): void =>
      void connection.agent.notify(acp.methods.agent.session.cancel, { sessionId }).catch(() => {});
    signal.addEventListener('abort', cancel);
    try {
      let reason = await this.#prompt(connection, sessionId, text);
      for (let count = 0; this.#denial && !signal.aborted && count < MAX_FOLLOW_UPS; count++) {
        const { text: denial } = this.#denial;
        this.#denial = undefined;
        reason = await this.#prompt(connection, sessionId, `${denial} Go on without it.`);
      }
      if (signal.aborted) return { end: 'interrupted', text: '' };
      if (reason !== 'end_turn')
        return { end: 'error', text: `The engine has ended the turn, with the reason "${reason}".` };
      const last = this.#message.text.trim();
      this.#message = { text: '' };
      if (this.#hasFailed)
        throw new AnswerError('outage', `The engine has answered with an error: ${oneLine(last, 600)}`);
      return { end: 'reply', text: last || this.#lastWords || 'It has ended its turn without a word.' };
    } catch (error) {
      if (signal.aborted) return { end: 'interrupted', text: '' };
      throw error;
    } finally {
      this.#flush();
      signal.removeEventListener('abort', cancel);
      // A request that is still open is over.
      this.#stop.abort();
    }
  }
}
