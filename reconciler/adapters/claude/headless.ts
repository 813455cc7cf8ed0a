import { tmpdir } from 'node:os';
import { execa } from 'execa';
import * as z from 'zod';
import type { Usage } from '../../../schema/usage.ts';
import type { Refusal } from '../engine/accounts.ts';
import type { Command } from '../shell/environment.ts';
import { type Claude, RETENTION_DAYS } from './home.ts';
import { RefusalError, refusalOf } from './refusals.ts';
import { readModelUsage } from './transcripts/spending.ts';
import { explainOldVersion, missingClaude } from './version.ts';

export interface RunLimits {
  timeoutMs: number;
  signal?: AbortSignal;
  onSpawn?(pid: number): void;
}

export interface StructuredRun extends RunLimits {
  systemPrompt: string;
  prompt: string;
  /** JSON Schema of the answer. */
  schema: object;
  model?: string;
  /** Told what the run used, by model, whatever becomes of it. */
  onUsage?(usage: Record<string, Usage>): Promise<void>;
}

export interface ChatRun extends RunLimits {
  prompt: string;
  maxTurns?: number;
}

export interface ChatResult {
  /** The final reply. */
  text: string;
  /** Tools that were refused because nobody was there to approve them. Claude Code calls such a run a success. */
  denials: string[];
  /** Why the run failed, if it did. */
  error?: string;
  /** That was the account's fault. */
  refusal?: Refusal;
}

const printed = z.object({
  subtype: z.string().optional(),
  is_error: z.boolean(),
  result: z.string().default(''),
  errors: z.array(z.string()).default([]),
  api_error: z.string().nullish(),
  api_error_status: z.number().nullish(),
  modelUsage: z.unknown().optional(),
  structured_output: z.unknown().optional(),
  permission_denials: z.array(z.object({ tool_name: z.string() })).default([]),
});
type Printed = z.infer<typeof printed>;

const PRINT = ['-p', '--output-format', 'json'];

/** No tools, hooks, CLAUDE.md or transcript. */
export const BARE_FLAGS = [
  ['--tools', '', '--safe-mode', '--strict-mcp-config', '--no-session-persistence'],
  ['--settings', JSON.stringify({ cleanupPeriodDays: RETENTION_DAYS })],
].flat();

/** The flags that turn a launch into one non-interactive turn, with its prompt on stdin. */
export function printFlags(maxTurns?: number): string[] {
  return maxTurns === undefined ? PRINT : [...PRINT, '--max-turns', String(maxTurns)];
}

function parsePrinted(output: string): Printed | undefined {
  try {
    return printed.parse(JSON.parse(output.split('\n').findLast((line) => line.startsWith('{')) ?? ''));
  } catch {
    return undefined;
  }
}

function failureOf(result: Printed): string | undefined {
  if (result.subtype === 'error_max_turns') return 'Stopped at maxTurns before it had finished';
  return result.is_error ? result.result || result.errors.join('; ') || 'Claude Code reported an error' : undefined;
}

function refusalIn({ is_error, result, api_error, api_error_status }: Printed): Refusal | undefined {
  return is_error ? refusalOf(result, api_error ?? undefined, api_error_status ?? undefined) : undefined;
}

function toChatResult(result: Printed): ChatResult {
  const denials = [...new Set(result.permission_denials.map((denial) => denial.tool_name))];
  return { text: result.result, denials, error: failureOf(result), refusal: refusalIn(result) };
}

/** Reads what a run with `printFlags` wrote; undefined if it ended before printing a result. */
export function parseChatResult(output: string): ChatResult | undefined {
  const result = parsePrinted(output);
  return result && toChatResult(result);
}

async function print({ file, args, cwd, env }: Command, prompt: string, limits: RunLimits): Promise<Printed> {
  const child = execa(file, args, {
    cwd,
    env,
    extendEnv: false,
    input: prompt,
    timeout: limits.timeoutMs,
    cancelSignal: limits.signal,
    reject: false,
  });
  if (child.pid !== undefined) limits.onSpawn?.(child.pid);
  const run = await child;
  if (run.timedOut) throw new Error(`Timed out after ${Math.round(limits.timeoutMs / 1000)} s`);
  if (run.isCanceled) throw new Error('Cancelled');
  if (run.code === 'ENOENT') throw new Error(missingClaude(file));
  const result = parsePrinted(run.stdout);
  if (result) return result;
  const lastLines = (run.stderr || run.stdout).trim().split('\n').slice(-5).join('\n');
  throw new Error(explainOldVersion(lastLines) ?? (lastLines || run.shortMessage || 'Claude Code printed no result'));
}

/** One model call with no tools, hooks, CLAUDE.md or transcript. Returns the unchecked value, or throws the cause. */
export async function runStructured(claude: Claude, run: StructuredRun): Promise<unknown> {
  const args = [
    PRINT,
    BARE_FLAGS,
    ['--json-schema', JSON.stringify(run.schema), '--system-prompt', run.systemPrompt],
    run.model ? [`--model=${run.model}`] : [],
  ].flat();
  // By default a refused login is retried for three minutes; callers have their own backoff.
  const env = { CLAUDE_CODE_MAX_RETRIES: '2', ...claude.env };
  const result = await print({ file: claude.bin, args, cwd: tmpdir(), env }, run.prompt, run);
  await run.onUsage?.(readModelUsage(result.modelUsage));
  const failure = failureOf(result);
  const refusal = refusalIn(result);
  if (failure) throw refusal ? new RefusalError(refusal) : new Error(failure);
  if (result.structured_output == null) throw new Error('The model gave no answer in the requested shape');
  return result.structured_output;
}

/** One turn of a chat. `command` is a prepared launch, which names the chat, the model and the tools. Never throws. */
export async function runChat(command: Command, run: ChatRun): Promise<ChatResult> {
  try {
    const args = [...command.args, ...printFlags(run.maxTurns)];
    return toChatResult(await print({ ...command, args }, run.prompt, run));
  } catch (error) {
    return { text: '', denials: [], error: (error as Error).message };
  }
}
