/** Runs Croft on another machine. */
import { join } from 'node:path';
import * as z from 'zod';
import { CroftError, isErrorCode } from '../../../schema/error.ts';
import { oneLine } from '../../../schema/words.ts';
import { RUN_MARKER } from '../../adapters/shell/environment.ts';
import { shellQuote } from '../../adapters/shell/quote.ts';
import { isRefusedLogin, ssh, SSH_FAILED, type SshOptions } from '../../adapters/ssh/ssh.ts';
import type { Croft } from '../../croft.ts';
import { configDirOf, type Peer } from '../machines/index.ts';

const PATIENCE_MS = 30_000;
const NOT_FOUND = 127;

/** `words` follow the command. Only `command` is for the shell there to read. */
export function runOn(croft: Croft, peer: Peer, words: string[], options?: SshOptions): ReturnType<typeof ssh> {
  const route = { destination: peer.ssh, env: croft.env, socketDir: join(configDirOf(croft), 'ssh') };
  // An agent is no more a person there than here.
  const mark = croft.env[RUN_MARKER] ? [`env ${RUN_MARKER}=remote`] : [];
  return ssh(route, [...mark, peer.command, ...['--root', peer.root, ...words].map(shellQuote)].join(' '), options);
}

export class PeerError extends CroftError {
  /** The rest of a sentence that begins with the machine's name. */
  readonly reason: string;
  /** `refused`: ssh is not let in. */
  readonly kind: 'unreachable' | 'refused' | 'failed';

  constructor({ name }: Peer, kind: PeerError['kind'], reason: string, hint?: string) {
    super('unavailable', `${name} ${reason}`, hint);
    this.kind = kind;
    this.reason = reason;
  }
}

interface Ended {
  exitCode?: number;
  stderr?: unknown;
  code?: string;
}

/** Why a command there has failed. */
export function failureOf(peer: Peer, { exitCode, stderr, code }: Ended): PeerError {
  const said = typeof stderr === 'string' ? stderr.trim() : '';
  const last = oneLine(said.split('\n').at(-1) ?? '', 300);
  if (code === 'ENOENT') return new PeerError(peer, 'unreachable', 'cannot be reached: ssh is not installed here');
  if (exitCode === undefined) return new PeerError(peer, 'unreachable', 'cannot be reached: it gives no answer');
  if (exitCode === SSH_FAILED && isRefusedLogin(said)) {
    const hint = `"ssh ${peer.ssh}" must need no prompt: accept its host key once, and keep your key in an ssh agent.`;
    return new PeerError(peer, 'refused', `cannot be reached: ${last}`, hint);
  }
  if (exitCode === SSH_FAILED)
    return new PeerError(peer, 'unreachable', `cannot be reached: ${last || 'the connection was lost'}`);
  if (exitCode === NOT_FOUND) {
    const hint = `Its PATH over ssh may be shorter than at a login. Log in there, run this, and give what it prints as machines.${peer.name}.command: echo "env PATH='$PATH' croft"`;
    return new PeerError(peer, 'failed', `cannot run "${peer.command}": ${last}`, hint);
  }
  const [, cause = last, hint] = /^error: (.*)(?:\n {2}(.*))?/m.exec(said) ?? [];
  return new PeerError(peer, 'failed', `says: ${cause}`, hint);
}

/** Undefined for a line that is no answer, such as a greeting from a shell's start-up file. */
export function readAnswer(line: string): unknown {
  try {
    return line.startsWith('{') ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}

export function lastAnswer(stdout: unknown): unknown {
  return typeof stdout === 'string' ? stdout.split('\n').map(readAnswer).findLast(Boolean) : undefined;
}

/** Runs a command that prints JSON, and gives that. */
export async function ask(croft: Croft, peer: Peer, words: string[], options?: SshOptions): Promise<unknown> {
  const ended = await runOn(croft, peer, words, { timeout: PATIENCE_MS, cancelSignal: croft.stopping, ...options });
  const answer = lastAnswer(ended.stdout);
  if (answer === undefined) throw failureOf(peer, ended);
  return answer;
}

export interface Call {
  method: string;
  /** With its query. */
  path: string;
  body?: Uint8Array;
  type?: string;
  /** Whoever asks is logged in, or at a terminal. */
  isPerson?: boolean;
}

const replySchema = z.object({ status: z.number(), body: z.unknown() });

export type Reply = z.infer<typeof replySchema>;

/** Makes a request to the API of the Croft that runs there. */
export async function relay(croft: Croft, peer: Peer, { method, path, body, type, isPerson }: Call): Promise<Reply> {
  const flags = [...(type === undefined ? [] : [`--type=${type}`]), ...(isPerson ? ['--person'] : [])];
  const options = body && { stdin: body, timeout: PATIENCE_MS + body.length / 100 };
  return replySchema.parse(await ask(croft, peer, ['peer', 'call', ...flags, method, path], options));
}

/** The same, for a caller that wants the answer or else its refusal. */
export async function callPeer<Body>(croft: Croft, peer: Peer, call: Call): Promise<Body> {
  const { status, body } = await relay(croft, peer, call);
  if (status < 400) return body as Body;
  const { error, code, hint } = body as { error: string; code: string; hint?: string };
  throw new CroftError(isErrorCode(code) ? code : 'unavailable', error, hint);
}
