import { callTool, say, type Turn } from './mock-api.ts';

/**
 * `@@run <command>` in a prompt has the agent run that. `@@mend <command>` in a task's text is what it runs whenever
 * Croft or a reviewer sends the work back, and `@@probe <command>` what a reviewer runs. `earlier` is all that it has been told in the chat.
 */
export function commandFor(prompt: string, earlier: string) {
  if (isReview(prompt)) return /@@probe (.+)/.exec(prompt)?.[1];
  const isSentBack = /Your work (is not ready|was approved)|A reviewer has read/.test(prompt);
  return isSentBack ? /@@mend (.+)/.exec(earlier)?.[1] : /@@run (.+)/.exec(prompt)?.[1];
}

export const FINISH = 'mcp__croft__finish';
export const ADD_TASK = 'mcp__croft__add_task';
export const LAST_WORDS = 'I have **done** it.';

const isReview = (earlier: string) => earlier.includes('Review the work on this task');

/**
 * What it gives to `finish`, if it calls that. `@@commit <subject>` is the message that it proposes, and `@@reword <subject>`
 * the one after a hook has refused that. `@@question <words>` and `@@gave-up <words>` count in the prompt at hand. A reviewer
 * makes each `@@remark <file>:<line> <words>` in the first review, and each `@@insist` in every one.
 */
export function finishFor(prompt: string, earlier: string) {
  if (isReview(earlier)) {
    const pattern = earlier.includes('An earlier review')
      ? /@@insist (\S+):(\d+) (.+)/g
      : /@@(?:remark|insist) (\S+):(\d+) (.+)/g;
    const remarks = [...earlier.matchAll(pattern)].map(([, file, line, text]) => ({ file, line: Number(line), text }));
    return earlier.includes('@@mute') ? undefined : { outcome: 'done', summary: 'I have read it.', remarks };
  }
  const [, outcome, summary = LAST_WORDS] = /@@(question|gave-up) (.+)/.exec(prompt) ?? [];
  const pattern = earlier.includes('Give another commit message') ? /@@reword (.+)/ : /@@commit (.+)/;
  const commit = pattern.exec(earlier)?.[1].replaceAll('\\n', '\n');
  return (outcome ?? commit) ? { outcome: outcome ?? 'done', summary, commit } : undefined;
}

/** What a planner gives to `add_task`. Each `@@add <json>` is one call, in which `%%` stands for `@@`. */
export function proposalsFor(prompt: string): object[] {
  return [...prompt.matchAll(/@@add (.+)/g)].map(([, json]) => JSON.parse(json.replaceAll('%%', '@@')));
}

export const planOf = (...tasks: object[]) =>
  tasks.map((task) => `@@add ${JSON.stringify(task).replaceAll('@@', '%%')}`).join('\n');

/** A model for tasks, which follows those directives. */
export function workOnTask({ body, prompt, toolResult }: Turn) {
  const blocks = body.messages.flatMap(({ content }) =>
    typeof content === 'string' ? { type: 'text', text: content } : content,
  );
  const earlier = blocks.map(({ text }) => text).join('\n');
  const added = blocks.filter((block) => (block as { name?: string }).name === ADD_TASK).length;
  const proposal = proposalsFor(earlier)[added];
  if (proposal && body.tools?.some(({ name }) => name === ADD_TASK)) return callTool(ADD_TASK, proposal);
  if (toolResult && prompt === '') {
    const lastCall = blocks.findLast(({ type }) => type === 'tool_use');
    const asked = earlier.slice(Math.max(0, earlier.lastIndexOf('@@run')));
    const finish = (lastCall as { name?: string }).name === FINISH ? undefined : finishFor(asked, earlier);
    return finish ? callTool(FINISH, finish) : say(LAST_WORDS);
  }
  const command = commandFor(prompt, earlier);
  if (command !== undefined) return callTool('Bash', { command });
  const finish = prompt.includes('@@') || isReview(prompt) ? finishFor(prompt, earlier) : undefined;
  return finish && callTool(FINISH, finish);
}

export const NO_SWEEPER = 'triggers: { curate-overview: { trigger: { type: event, on: afterTurn } } }\n';

export type Step = [tool: string, input: object];

/** A model that makes these calls one after another, once in each chat that has `tool`, and keeps what came of each. */
export function stepByStep(steps: Step[], tool = 'Bash') {
  const results: { isError: boolean; text: string }[] = [];
  function respond({ body, toolResult }: Turn) {
    if (!body.tools?.some(({ name }) => name === tool)) return undefined;
    const blocks = body.messages.flatMap(({ content }) => (typeof content === 'string' ? [] : content));
    const done = blocks.filter(({ type }) => type === 'tool_result').length;
    if (toolResult)
      results[done - 1] = { isError: toolResult.is_error === true, text: JSON.stringify(toolResult.content) };
    return done < steps.length ? callTool(...steps[done]) : say('I have done it.');
  }
  return { respond, results };
}
