import { tmpdir } from 'node:os';
import { execa } from 'execa';
import * as z from 'zod';
import type { Refusal } from '../engine/accounts.ts';
import { BARE_FLAGS } from './headless.ts';
import type { Claude } from './home.ts';
import { refusalOf } from './refusals.ts';

const TIMEOUT_MS = 60_000;

const eventSchema = z.object({
  error: z.string().optional(),
  result: z.string().optional(),
  is_error: z.boolean().optional(),
  api_error_status: z.number().nullish(),
  rate_limit_info: z.object({ status: z.string(), resetsAt: z.number().optional() }).optional(),
});

function parseEvent(line: string): z.infer<typeof eventSchema>[] {
  try {
    return [eventSchema.parse(JSON.parse(line))];
  } catch {
    return [];
  }
}

/** Asks the model for one word, to learn whether the account is still refused. Only this output format tells until when. */
export async function probe(
  { bin, env }: Claude,
  model: string | undefined,
  signal: AbortSignal,
): Promise<Refusal | undefined> {
  const flags = ['-p', '--output-format', 'stream-json', '--verbose', ...BARE_FLAGS, '--system-prompt', 'Be brief.'];
  const run = await execa(bin, [...flags, ...(model ? [`--model=${model}`] : [])], {
    cwd: tmpdir(),
    env: { ...env, CLAUDE_CODE_MAX_RETRIES: '0' },
    extendEnv: false,
    input: 'Say OK.',
    timeout: TIMEOUT_MS,
    cancelSignal: signal,
    reject: false,
  });
  signal.throwIfAborted();
  if (run.timedOut) return { kind: 'outage', text: `The API gave no answer in ${TIMEOUT_MS / 1000} s` };
  const events = (run.stdout ?? '').split('\n').flatMap(parseEvent);
  const failure = events.findLast(({ is_error }) => is_error);
  const name = events.findLast(({ error }) => error)?.error;
  const refusal = failure && refusalOf(failure.result ?? '', name, failure.api_error_status ?? undefined);
  const resetsAt = events.findLast(({ rate_limit_info }) => rate_limit_info?.status === 'rejected')?.rate_limit_info
    ?.resetsAt;
  return refusal && { ...refusal, until: resetsAt && resetsAt * 1000 };
}
