import { poll } from '../../reconciler/adapters/state/process.ts';
import { tmuxEngine } from '../../reconciler/features/engines/index.ts';
import { fleetBox } from './fleet.ts';
import { until } from './sandbox.ts';

/** Claude Code takes invisible characters out of a prompt, so they go as escapes. */
export const use = (tool: string, input: object) =>
  `@@tool ${tool} ${JSON.stringify(input).replace(/[^ -~]/g, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`)}`;
export const bash = (command: string) => use('Bash', { command });

const option = (label: string) => ({ label, description: `The ${label} one` });
export const TWO_QUESTIONS = use('AskUserQuestion', {
  questions: [
    { question: 'Which colour?', header: 'Colour', options: ['Red', 'Blue'].map(option), multiSelect: false },
    { question: 'Which sizes?', header: 'Sizes', options: ['S', 'M', 'L'].map(option), multiSelect: true },
  ],
});

/** A project `bees` whose agents ask before they change anything. Croft is not up yet. */
export async function askingBox(yaml = '', env?: Record<string, string>) {
  const box = await fleetBox({
    projects: { bees: `permissionMode: default\n${yaml}` },
    settings: 'sweepMinutes: 0',
    env,
  });
  const requests = () => tmuxEngine(box.open()).requests();
  /** Waits until exactly so many are open. */
  const asks = (count = 1) =>
    until(async () => {
      const open = await requests();
      if (open.length === count) return open;
      throw new Error(`Not ${count} open: ${JSON.stringify([open, box.claude.requests.at(-1)?.toolResult])}`);
    });

  return Object.assign(box, {
    requests,
    asks,
    /** Sends a prompt, and waits for the one request that it leads to. */
    async provoke(prompt: string, agent = 'bees') {
      const message = await box.send(agent, prompt);
      const [request] = await asks();
      return { message, request: request!, route: `/api/requests/${request!.id}` };
    },
    /** Answers in the terminal. Claude Code ignores keys for a moment after it opens a dialog, and shows no sign of that. */
    async answerDialog(key: string) {
      const isOpen = async () => (await box.screen('bees-sky')).includes('Do you want to proceed?');
      await until(isOpen);
      await until(async () => {
        await box.press('bees-sky', key);
        return poll(async () => !(await isOpen()), 2000);
      });
    },
    /** What the model has been told of its tool calls. */
    // A sweep quotes the chat, and so is scripted to call the same tools.
    results: () =>
      box.claude.requests
        .filter(({ body }) => !body.tools?.some(({ name }) => name === 'StructuredOutput'))
        .flatMap(({ toolResult }) => (toolResult ? JSON.stringify(toolResult.content) : [])),
  });
}
