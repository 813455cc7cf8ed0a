import * as z from 'zod';
import { CroftError } from '../../../schema/error.ts';
import { parseInput } from '../../../schema/issues.ts';
import { type AgentRequest, type Answer, questionsOf } from '../../../schema/request.ts';
import { oneLine } from '../../../schema/words.ts';
import type { Engine } from '../engines/index.ts';

const MAX_ANSWER_LENGTH = 20_000;

const words = z.string().max(MAX_ANSWER_LENGTH);
const answerInput = z.strictObject({
  decision: z.enum(['allow', 'allow-session', 'deny']),
  message: words.trim().optional(),
  answers: z.record(z.string(), z.union([words.trim().min(1), z.array(words).min(1)])).optional(),
});

/** An engine may drop what does not fit without a word. */
function checkFit(request: AgentRequest, { decision, message, answers = {} }: Answer): void {
  const refuse = (cause: string, hint?: string): never => {
    throw new CroftError('invalid', cause, hint);
  };
  const asked = questionsOf(request).map(({ question }) => question);
  const answered = Object.keys(answers);
  if (message && decision !== 'deny')
    refuse('Only a denial carries a message', 'Send the agent the rest as a message.');
  if (decision === 'allow-session' && request.grants.length === 0)
    refuse('This request offers nothing for the rest of the session');
  if (decision === 'deny' && answered.length > 0) refuse('A denial carries no answers');
  const unknown = answered.find((question) => !asked.includes(question));
  if (unknown !== undefined) refuse(`The agent has not asked "${oneLine(unknown, 80)}"`);
  if (request.kind === 'question' && decision === 'allow' && answered.length === 0)
    refuse('A question needs an answer');
}

/** Carries a person's answer to one request, which it gives back. Whoever answers second is refused. */
export async function answerRequest(engine: Engine, id: string, given: unknown): Promise<AgentRequest> {
  const answer = parseInput(answerInput, given);
  const request = (await engine.requests()).find((each) => each.id === id);
  if (request) checkFit(request, answer);
  if (request && (await engine.answer(request.session_id, id, answer))) return request;
  throw new CroftError(
    'conflict',
    'That request is no longer open',
    'It has been answered, or its turn has ended. Nothing was done.',
  );
}
