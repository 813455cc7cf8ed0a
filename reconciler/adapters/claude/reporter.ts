/**
 * Croft follows an agent through the files that Claude Code, its hooks and its mod leave. The holder of another engine
 * leaves the same ones with this, so that messages, requests and places under the cap have one mechanism.
 */
import { execFile } from 'node:child_process';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { AgentRequest, Answer } from '../../../schema/request.ts';
import type { Refusal } from '../engine/accounts.ts';
import { makeDir } from '../state/disk.ts';
import { activityDir } from './activity.ts';
import { faultFile, type Slot, slotFile, toolsListedFile, USUAL_PATH } from './hooks.ts';
import { announceMod } from './mod.ts';
import { nameOfRefusal } from './refusals.ts';
import { DECLINED, mapChoices, requestHooks, unquoteChoice } from './requests.ts';
import { parseLine } from './transcripts/records.ts';

const hookOutput = z.object({
  hookSpecificOutput: z.object({
    decision: z.object({
      behavior: z.enum(['allow', 'deny']),
      message: z.string().optional(),
      updatedInput: z.object({ answers: z.record(z.string(), z.union([z.string(), z.array(z.string())])) }).optional(),
      updatedPermissions: z.array(z.unknown()).optional(),
    }),
  }),
});

function answerIn(output: string): Answer | undefined {
  const { decision } = hookOutput.safeParse(parseLine(output)).data?.hookSpecificOutput ?? {};
  if (!decision) return undefined;
  const { behavior, message, updatedInput, updatedPermissions } = decision;
  return {
    decision: updatedPermissions ? 'allow-session' : behavior,
    message: message === DECLINED ? undefined : message,
    answers: mapChoices(updatedInput?.answers, unquoteChoice),
  };
}

interface Reported {
  signalsDir: string;
  nudgeFile: string;
  chat: string;
  cwd: string;
}

export class Reporter {
  readonly #of: Reported;
  readonly #startedAt = Date.now();
  #asking = 0;
  #isInTurn = false;

  constructor(of: Reported) {
    this.#of = of;
    makeDir(activityDir({ home: of.signalsDir }));
    this.#status();
  }

  /** The folder goes when the workspace is moved, and the turn must go on all the same. */
  #write(file: string, text: string): void {
    try {
      writeFileSync(`${file}.new`, text);
      renameSync(`${file}.new`, file);
      writeFileSync(this.#of.nudgeFile, '');
    } catch {
      return;
    }
  }

  #status(status?: 'idle' | 'busy' | 'waiting'): void {
    const { signalsDir: home, chat: sessionId, cwd } = this.#of;
    const { pid } = process;
    const fields = { pid, sessionId, cwd, startedAt: this.#startedAt, status, statusUpdatedAt: Date.now() };
    this.#write(join(activityDir({ home }), `${pid}.json`), JSON.stringify(fields));
  }

  #signal(slot: Slot, fields = {}): void {
    this.#write(slotFile(this.#of.signalsDir, slot), JSON.stringify({ session_id: this.#of.chat, ...fields }));
  }

  get isAsking(): boolean {
    return this.#asking > 0;
  }

  ready(): void {
    announceMod(this.#of.signalsDir);
    this.#write(toolsListedFile(this.#of.signalsDir), '');
    this.#signal('start');
    this.#status('idle');
  }

  beginTurn(prompt: string): void {
    this.#isInTurn = true;
    for (const slot of ['stop', 'failure'] as const) rmSync(slotFile(this.#of.signalsDir, slot), { force: true });
    this.#status('busy');
    this.#signal('prompt', { prompt });
  }

  endTurn(end: 'reply' | 'error' | 'interrupted', text: string, refusal?: Refusal['kind']): void {
    this.#isInTurn = false;
    if (end !== 'interrupted')
      this.#signal(end === 'reply' ? 'stop' : 'failure', {
        last_assistant_message: text,
        error: refusal && nameOfRefusal(refusal),
      });
    this.#status('idle');
  }

  fail(reason: string): void {
    this.#write(faultFile(this.#of.signalsDir), reason);
  }

  /** Holds a request open until a person answers it. Undefined where the signal or Croft has ended it first. */
  async ask(
    { tool, input, grants }: Pick<AgentRequest, 'tool' | 'input' | 'grants'>,
    signal: AbortSignal,
  ): Promise<Answer | undefined> {
    const { signalsDir, nudgeFile, cwd } = this.#of;
    const suggestions = grants.map((words) => ({ type: 'described', words }));
    if (this.#asking++ === 0) this.#status('waiting');
    const output = await new Promise<string>((done) => {
      const script = `${USUAL_PATH}; ${requestHooks(signalsDir, nudgeFile).ask}`;
      const { stdin } = execFile('/bin/sh', ['-c', script], { signal, maxBuffer: Infinity }, (_, stdout) =>
        done(stdout),
      );
      stdin
        ?.on('error', () => {})
        .end(JSON.stringify({ tool_name: tool, tool_input: input, cwd, permission_suggestions: suggestions }));
    });
    if (--this.#asking === 0 && this.#isInTurn) this.#status('busy');
    return answerIn(output);
  }
}
