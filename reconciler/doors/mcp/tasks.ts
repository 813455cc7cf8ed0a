import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import * as z from 'zod';
import { FINISH_DESCRIPTION, FINISH_REPLY, FINISH_TOOL, finishShape } from '../../../schema/finish.ts';
import { taskOfAgent } from '../../../schema/names.ts';
import type { Croft } from '../../croft.ts';
import { answer, type Caller, projectInput, projectNamed, READ_ONLY } from './call.ts';

export function addTaskTools(server: McpServer, croft: Croft, caller: Caller | undefined): void {
  // The call stands in the chat, where it is read with the rest of the turn.
  if (taskOfAgent(caller?.agent ?? '') !== undefined)
    server.registerTool(
      FINISH_TOOL,
      { description: FINISH_DESCRIPTION, inputSchema: finishShape, annotations: READ_ONLY },
      () => answer(croft, () => FINISH_REPLY),
    );
  server.registerTool(
    'add_task',
    {
      description:
        'Writes down a piece of work for later, as a task with the status "todo". Only a person can start it.',
      inputSchema: {
        text: z.string().describe('Markdown. The first line is its title. Whoever does it cannot see your chat.'),
        name: z.string().optional().describe('A slug. Made from the title by default.'),
        after: z.array(z.string()).optional().describe('The names of the tasks whose work this one builds on.'),
        project: projectInput,
      },
    },
    ({ project, ...given }) =>
      answer(croft, async () => {
        const { addTask } = await import('../../features/tasks/index.ts');
        const { tmuxEngine } = await import('../../features/engines/index.ts');
        const { mask } = await import('../../features/secrets/index.ts');
        const owner = projectNamed(croft, caller, project);
        const { name, status } = await addTask(croft, tmuxEngine(croft), owner.key, {
          ...(await mask(croft, owner, given)),
          status: 'todo',
        });
        return { name, status };
      }),
  );
}
