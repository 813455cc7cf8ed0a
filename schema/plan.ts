/** The MCP tool with which a planner proposes the tasks of its plan. */
import * as z from 'zod';
import { listOf, text } from './fields.ts';

export const MAX_CHILDREN = 30;

export const ADD_TASK_TOOL = 'add_task';
export const ADD_TASK_DESCRIPTION = `Adds a task to your plan, which may have ${MAX_CHILDREN}. Under a name that the plan has already, it replaces that task. With an empty text, it takes that task out.`;
export const ADD_TASK_REPLY = 'Noted. Croft writes the tasks down when your turn has ended.';

export const proposalShape = {
  name: z.string().describe('A short slug, such as "session-store".'),
  text: z.string().describe('Markdown. The first line is its title. Whoever does it cannot see your chat.'),
  after: z.array(z.string()).optional().describe('The names of the tasks whose work this one builds on.'),
};

/** Models send null for a value that they leave out, and one name in place of a list. */
export const proposalSchema = z.object({
  name: proposalShape.name.optional().catch(undefined),
  text: proposalShape.text.catch(''),
  after: listOf(text, { commas: true }).catch([]),
});
export type Proposal = z.infer<typeof proposalSchema>;
