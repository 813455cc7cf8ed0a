import * as z from 'zod';
import { dayOf } from '../../../schema/dates.ts';
import type { Project } from '../../../schema/project.ts';
import { readDigest } from '../../adapters/claude/index.ts';
import { fingerprint } from '../../adapters/state/stamp.ts';
import { readPrompt } from '../../adapters/tree/prompt-file.ts';
import type { Croft } from '../../croft.ts';
import { launchSweep } from '../runs/index.ts';
import { mask } from '../secrets/index.ts';
import { answerSchema, readAnswer } from './answer.ts';
import { curatesClaude, readNote } from './note-file.ts';
import { type SweepInput, systemPrompt, userPrompt } from './prompt.ts';
import { budgetsOf, sweeperTrigger } from './settings.ts';
import type { Pending } from './state.ts';
import type { Unswept } from './unswept.ts';

export const SWEEP_TIMEOUT_MS = 5 * 60_000;
const DEFAULT_MODEL = 'haiku';
const DIGEST_LENGTH = 48_000;

/** Shows the model the notes and what is new in these chats. It writes nothing. */
export async function askModel(croft: Croft, project: Project, chats: Unswept[]): Promise<Pending> {
  const digests = await Promise.all(
    chats.toReversed().map(async ({ transcript, from, by, chat, backlog }) => {
      const digest = await readDigest(transcript.file, from, transcript.size, DIGEST_LENGTH / chats.length);
      return { ...digest, by, chat, backlog };
    }),
  );
  const run = sweeperTrigger(project)?.run;
  const input: SweepInput = {
    name: project.name,
    summary: project.summary,
    today: dayOf(croft.now()),
    overview: readNote(project, 'overview').text ?? '',
    changelog: readNote(project, 'changelog').text ?? '',
    claude: curatesClaude(project) ? (readNote(project, 'claude').text ?? '') : undefined,
    chats: digests,
    budgets: budgetsOf(project),
    instructions: run && readPrompt(project, run),
  };
  const value = await launchSweep(croft, project, {
    systemPrompt: systemPrompt(input),
    prompt: userPrompt(input),
    schema: z.toJSONSchema(answerSchema, { target: 'draft-7', io: 'input' }),
    model: run?.model ?? DEFAULT_MODEL,
    timeoutMs: SWEEP_TIMEOUT_MS,
    signal: croft.stopping,
  });
  return {
    answer: readAnswer(await mask(croft, project, value), input.budgets),
    day: input.today,
    shown: { overview: fingerprint(input.overview), claude: fingerprint(input.claude) },
    read: digests.map(({ chat, end, backlog }) => ({ chat, end, backlog })),
  };
}
