/**
 * Gives a run Croft's tools with no Node process beside it. A shell answers what is asked at each start from a file, and
 * runs `croft mcp` for one request at a time, so the tools work whether Croft is up or not.
 */
import { join } from 'node:path';
import * as z from 'zod';
import { FINISH_DESCRIPTION, FINISH_REPLY, FINISH_TOOL, finishShape, OUTCOMES } from '../../../schema/finish.ts';
import { ADD_TASK_DESCRIPTION, ADD_TASK_REPLY, ADD_TASK_TOOL, proposalShape } from '../../../schema/plan.ts';
import type { McpServer } from '../../adapters/claude/index.ts';
import { readText, writeAtomic } from '../../adapters/state/disk.ts';
import { fingerprint, stampOf } from '../../adapters/state/stamp.ts';
import type { Croft } from '../../croft.ts';
import { cliScript, version } from '../../package.ts';
import { type Assignment, isForTask } from '../worktrees/index.ts';

const resultOf = (text: string, isError: boolean): string =>
  `'"result":${JSON.stringify({ content: [{ type: 'text', text }], isError })}'`;

const CALLS_FINISH = `*'"name":"${FINISH_TOOL}","arguments":'*`;
const FINISHES = OUTCOMES.map((outcome) => `${CALLS_FINISH}'"outcome":"${outcome}"'*`).join('|');

// A call of `finish` is only acknowledged, as is any other where no `croft mcp` is given. The engine reads them from the chat.
const RELAY = `kept=$1
shift
if ! described=$(cat "$kept" 2>/dev/null); then
  described=$("$@" --describe </dev/null) || exit
  printf '%s\\n' "$described" >"$kept.$$" && mv -f "$kept.$$" "$kept"
fi
{ read -r greeting; read -r tools; } <<END
$described
END
# A quote within a string is escaped, so these patterns match only keys.
reply() {
  id=\${line##*'"id":'}
  printf '{"jsonrpc":"2.0","id":%s,%s}\\n' "\${id%%[,\\}]*}" "$1"
}
while IFS= read -r line; do
  case $line in
    *'"method":"notifications/'*) ;;
    *'"method":"initialize"'*) reply '"result":'"$greeting" ;;
    *'"method":"tools/list"'*) reply '"result":'"$tools"; [ -z "$CROFT_TOOLS_LISTED" ] || touch "$CROFT_TOOLS_LISTED" ;;
    *'"method":"server/discover"'*) reply '"error":{"code":-32601,"message":"Method not found"}' ;;
    ${FINISHES}) reply ${resultOf(FINISH_REPLY, false)} ;;
    ${CALLS_FINISH}) reply ${resultOf(`Call it again, with one of these outcomes: ${OUTCOMES.join(', ')}.`, true)} ;;
    *) [ $# -gt 0 ] || { reply ${resultOf(ADD_TASK_REPLY, false)}; continue; }
      printf '%s\\n' "$line" | "$@" || reply '"error":{"code":-32603,"message":"Croft cannot find this agent or its workspace"}' ;;
  esac
done
`;

const toolsDir = ({ stateDir }: Croft): string => join(stateDir, 'tools');
const relayFile = (croft: Croft): string => join(toolsDir(croft), 'relay.sh');

export async function installRelay(croft: Croft): Promise<void> {
  if (readText(relayFile(croft)) !== RELAY) await writeAtomic(relayFile(croft), RELAY);
}

/** What a caller's tools depend on. */
type ToolSet = 'plain' | 'triggers' | 'task';

/** Where the relay keeps the server's description of itself. */
export function describedFile(croft: Croft, tools: ToolSet): string {
  return join(toolsDir(croft), `${fingerprint([stampOf([cliScript]), tools]).slice(0, 16)}.jsonl`);
}

/** The MCP server of one run, which takes it for `caller`. */
export function toolServer(croft: Croft, assignment: Assignment, caller: string): McpServer {
  const { project, role } = assignment;
  const editsTriggers = project.hooksMcpEnabled && Object.hasOwn(project.agents, role);
  const described = describedFile(croft, isForTask(assignment) ? 'task' : editsTriggers ? 'triggers' : 'plain');
  const server = [process.execPath, cliScript, 'mcp', '--root', croft.root, '--agent', caller];
  return { command: '/bin/sh', args: [relayFile(croft), described, ...server] };
}

const finishFiles = (dir: string): [string, string] => [join(dir, 'relay.sh'), join(dir, 'finish.jsonl')];

/** A server with only `finish`, and for a planner `add_task`. It needs only a shell and two files in `dir`, so it works in a container too. */
export const finishServer = (dir: string): McpServer => ({ command: '/bin/sh', args: finishFiles(dir) });

function describeTool(name: string, description: string, shape: z.ZodRawShape): object {
  return { name, description, inputSchema: z.toJSONSchema(z.object(shape)), annotations: { readOnlyHint: true } };
}

export async function installFinish(dir: string, canPlan = false): Promise<void> {
  const [relay, described] = finishFiles(dir);
  const greeting = {
    protocolVersion: '2025-06-18',
    capabilities: { tools: {} },
    serverInfo: { name: 'croft', version },
  };
  const tools = [
    describeTool(FINISH_TOOL, FINISH_DESCRIPTION, finishShape),
    ...(canPlan ? [describeTool(ADD_TASK_TOOL, ADD_TASK_DESCRIPTION, proposalShape)] : []),
  ];
  await writeAtomic(relay, RELAY);
  await writeAtomic(described, `${JSON.stringify(greeting)}\n${JSON.stringify({ tools })}\n`);
}
