/** An engine's process, with version 1 of the Agent Client Protocol on its pipes. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import * as acp from '@agentclientprotocol/sdk';
import { CroftError, messageOf } from '../../../schema/error.ts';
import { oneLine } from '../../../schema/words.ts';
import type { Refusal } from '../engine/accounts.ts';
import type { Start } from './plan.ts';

const AUTH_REQUIRED = -32_000;
const KEPT_OUTPUT = 8000;
const STACK_FRAME = /^\s+at .*\n/gm;
/** How long the last output of a process that has ended may take to arrive. */
const DRAIN_MS = 500;

export interface Listener {
  onUpdate: (update: acp.SessionUpdate) => void;
  onPermission: (request: acp.RequestPermissionRequest) => Promise<acp.RequestPermissionResponse>;
  onQuestion: (request: acp.CreateElicitationRequest) => Promise<acp.CreateElicitationResponse>;
}

export interface Connection {
  agent: acp.ClientContext;
  /** Gives the reason, when the process has ended. */
  ended: Promise<CroftError>;
  /** Gives the answer, or throws in Croft's words why there is none. */
  answerOf: <Answer>(request: Promise<Answer>, patienceMs?: number) => Promise<Answer>;
  hasEnded: () => boolean;
  kill: () => void;
}

/** The engine is there and says no. That is mostly its account's or its API's fault, and may pass. */
export class AnswerError extends CroftError {
  readonly kind: Refusal['kind'];

  constructor(kind: Refusal['kind'], message: string, hint?: string) {
    super('unavailable', message, hint);
    this.kind = kind;
  }
}

function describeError({ name, advice }: Start, error: acp.RequestError): CroftError {
  if (error.code === AUTH_REQUIRED)
    return new AnswerError(
      'login',
      `${name} is not logged in`,
      advice.login
        ? `Run "${advice.login}".`
        : `Log in, and list the file under engines.${name}.settings in croft.yaml.`,
    );
  const details = error.data === undefined ? '' : ` ${JSON.stringify(error.data)}`;
  return new AnswerError('outage', `${name} has answered with an error: ${oneLine(error.message + details, 600)}`);
}

export function connect(start: Start, listener: Listener): Connection {
  const { name, command } = start;
  const child = spawn(command.file, command.args, { cwd: command.cwd, env: { ...process.env, ...command.env } });
  let firstOutput = '';
  let lastErrors = '';
  child.stdout.once('data', (data) => (firstOutput = String(data)));
  child.stderr.on('data', (data) => (lastErrors = (lastErrors + String(data)).slice(-KEPT_OUTPUT)));
  child.stdin.on('error', () => {});

  function faultOf(what: string): CroftError {
    const junk = /^\s*($|\{\s*"(jsonrpc|id|method|result)")/.test(firstOutput) ? '' : oneLine(firstOutput, 200);
    if (junk !== '')
      return new CroftError(
        'unavailable',
        `${name} ${what}, and printed "${junk}", which is not the Agent Client Protocol`,
        `See to engines.${name}.command in croft.yaml.`,
      );
    const said = oneLine(lastErrors.replace(STACK_FRAME, '').trim().slice(-400), 400);
    return new CroftError('unavailable', `${name} ${what}${said === '' ? '' : `. It last said: ${said}`}`);
  }
  const ended = once(child, 'exit').then(
    async ([status, signal]) => {
      if (child.stderr.readable) await Promise.race([once(child, 'close'), sleep(DRAIN_MS)]);
      return faultOf(status === null ? `was ended by ${signal}` : `exited with status ${status}`);
    },
    (error: unknown) => faultOf(`could not be started: ${messageOf(error)}`),
  );

  const { session, elicitation } = acp.methods.client;
  const { agent, closed } = acp
    .client({ name: 'croft' })
    .onNotification(session.update, ({ params }) => listener.onUpdate(params.update))
    .onRequest(session.requestPermission, ({ params }) => listener.onPermission(params))
    .onRequest(elicitation.create, ({ params }) => listener.onQuestion(params))
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>));
  const kill = (): void => void child.kill();
  // One that has closed its pipe is of no more use.
  void closed.finally(() => sleep(DRAIN_MS).then(kill)).catch(() => {});

  async function answerOf<Answer>(request: Promise<Answer>, patienceMs?: number): Promise<Answer> {
    const answer = request.catch((error: unknown) =>
      error instanceof acp.RequestError ? describeError(start, error) : ended,
    );
    const silence = (ms: number): Promise<CroftError> =>
      sleep(ms, undefined, { ref: false }).then(() => faultOf(`has not answered in ${ms / 1000} s`));
    const first = await Promise.race([answer, ended, ...(patienceMs === undefined ? [] : [silence(patienceMs)])]);
    if (first instanceof CroftError) throw first;
    return first;
  }
  return { agent, ended, answerOf, hasEnded: () => (child.exitCode ?? child.signalCode) !== null, kill };
}
