/** Asks the person at the terminal for their answer to a request. */

import { type AgentRequest, type Answer, type Question, questionsOf, visible } from '../../../../schema/request.ts';
import { askLine } from '../ask.ts';
import { remark } from '../output.ts';

/** Undefined leaves this request open, and `quit` the rest too. */
type Outcome = Answer | 'quit' | undefined;

/** What is not a list of options' numbers is the person's own answer, and so is an option's own label. */
function readChoice({ options, multiSelect }: Question, typed: string): string | string[] {
  const chosen = typed.split(/[\s,]+/).map((word) => (/^\d+$/.test(word) ? options[Number(word) - 1] : undefined));
  const isList = chosen.every(Boolean) && (multiSelect === true || chosen.length === 1);
  if (!isList || options.some(({ label }) => label === typed)) return typed;
  const labels = chosen.map((option) => option?.label ?? '');
  return labels.length > 1 ? labels : (labels[0] ?? typed);
}

async function askQuestions(questions: Question[]): Promise<Outcome> {
  const answers: [string, string | string[]][] = [];
  for (const each of questions) {
    remark(visible(each.question));
    const typed = await askLine(`${each.multiSelect ? 'Numbers' : 'A number'}, your own words, or Enter for not now:`);
    if (!typed) return typed === undefined ? 'quit' : undefined;
    answers.push([each.question, readChoice(each, typed)]);
  }
  return { decision: 'allow', answers: Object.fromEntries(answers) };
}

async function askDecision({ grants }: AgentRequest): Promise<Outcome> {
  const hasGrants = grants.length > 0;
  for (;;) {
    const typed = await askLine(`Type allow, ${hasGrants ? 'session, ' : ''}deny [reason], or Enter for not now:`);
    if (!typed) return typed === undefined ? 'quit' : undefined;
    if (/^(allow|y|yes)$/i.test(typed)) return { decision: 'allow' };
    if (hasGrants && /^session$/i.test(typed)) return { decision: 'allow-session' };
    const denial = /^(?:deny|n|no)(?:[\s,.:]+(.*))?$/i.exec(typed);
    if (denial) return { decision: 'deny', message: denial[1] };
  }
}

export function askPerson(request: AgentRequest): Promise<Outcome> {
  return request.kind === 'question' ? askQuestions(questionsOf(request)) : askDecision(request);
}
