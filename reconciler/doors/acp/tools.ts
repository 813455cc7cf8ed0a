/** `tools <file> [plan]` is Croft's MCP server for an engine that is confined as a whole. It only notes each call in the file. */
import { appendFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type * as z from 'zod';
import { FINISH_DESCRIPTION, FINISH_REPLY, FINISH_TOOL, finishShape } from '../../../schema/finish.ts';
import { ADD_TASK_DESCRIPTION, ADD_TASK_REPLY, ADD_TASK_TOOL, proposalShape } from '../../../schema/plan.ts';

const [file = '', role] = process.argv.slice(2);
const server = new McpServer({ name: 'croft', version: '1' });

function offer(tool: string, description: string, inputSchema: z.ZodRawShape, text: string): void {
  server.registerTool(tool, { description, inputSchema, annotations: { readOnlyHint: true } }, (input) => {
    appendFileSync(file, `${JSON.stringify({ tool, input })}\n`);
    return { content: [{ type: 'text', text }] };
  });
}

offer(FINISH_TOOL, FINISH_DESCRIPTION, finishShape, FINISH_REPLY);
if (role === 'plan') offer(ADD_TASK_TOOL, ADD_TASK_DESCRIPTION, proposalShape, ADD_TASK_REPLY);
void server.connect(new StdioServerTransport());
