import { callTool, say, type Turn } from './mock-api.ts';

/**
 * `@@run <command>` in a prompt has the agent run that. `@@mend <command>` in a task's text is what it runs whenever
 * Croft sends the work back. `earlier` is all that it has been told in the chat.
 */
export function commandFor(prompt: string, earlier: string) {
  const isSentBack = /Your work (is not ready|was approved)/.test(prompt);
  return isSentBack ? /@@mend (.+)/.exec(earlier)?.[1] : /@@run (.+)/.exec(prompt)?.[1];
}

/** `@@commit <subject>` is the message that it proposes, and `@@reword <subject>` the one after a hook has refused that. */
export function lastWordsFor(earlier: string) {
  const pattern = earlier.includes('Give another commit message') ? /@@reword (.+)/ : /@@commit (.+)/;
  const subject = pattern.exec(earlier)?.[1];
  return `I have **done** it.${subject === undefined ? '' : `\n\n<commit>\n${subject.replaceAll('\\n', '\n')}\n</commit>`}`;
}

/** A model for tasks, which follows those directives. */
export function workOnTask({ body, prompt, toolResult }: Turn) {
  const earlier = body.messages
    .flatMap(({ content }) => (typeof content === 'string' ? content : content.map(({ text }) => text)))
    .join('\n');
  if (toolResult && prompt === '') return say(lastWordsFor(earlier));
  const command = commandFor(prompt, earlier);
  return command === undefined ? undefined : callTool('Bash', { command });
}

export const NO_SWEEPER = 'triggers: { curate-overview: { trigger: { type: event, on: afterTurn } } }\n';

export type Step = [tool: string, input: object];

/** A model that makes these calls one after another, once in each chat, and keeps what came of each. */
export function stepByStep(steps: Step[]) {
  const results: { isError: boolean; text: string }[] = [];
  function respond({ body, toolResult }: Turn) {
    if (!body.tools?.some(({ name }) => name === 'Bash')) return undefined;
    const blocks = body.messages.flatMap(({ content }) => (typeof content === 'string' ? [] : content));
    const done = blocks.filter(({ type }) => type === 'tool_result').length;
    if (toolResult)
      results[done - 1] = { isError: toolResult.is_error === true, text: JSON.stringify(toolResult.content) };
    return done < steps.length ? callTool(...steps[done]) : say('I have done it.');
  }
  return { respond, results };
}
