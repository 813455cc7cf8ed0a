import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import * as z from 'zod';
import type { Croft } from '../../croft.ts';
import { answer, type Caller, projectInput, projectNamed } from './call.ts';

export function addTaskTools(server: McpServer, croft: Croft, caller: Caller | undefined): void {
  server.registerTool(
    'add_task',
    {
      description:
        'Writes down a piece of work for later, as a task with the status "todo". Only a person can start it.',
      inputSchema: {
        text: z.string().describe('Markdown. The first line is its title. Whoever does it cannot see your chat.'),
        name: z.string().optional().describe('A slug. Made from the title by default.'),
        after: z.array(z.string()).optional().describe('The names of tasks that must land first.'),
        project: projectInput,
      },
    },
    ({ project, ...given }) =>
      answer(croft, async () => {
        const { addTask } = await import('../../features/tasks/index.ts');
        const { claudeEngine } = await import('../../features/engines/index.ts');
        const { mask } = await import('../../features/secrets/index.ts');
        const owner = projectNamed(croft, caller, project);
        const { name, status } = await addTask(croft, claudeEngine(croft), owner.key, {
          ...(await mask(croft, owner, given)),
          status: 'todo',
        });
        return { name, status };
      }),
  );
}
