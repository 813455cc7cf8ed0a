/**
 * Gives a run Croft's tools with no Node process beside it. A shell answers what is asked at each start from a file, and
 * runs `croft mcp` for one request at a time, so the tools work whether Croft is up or not.
 */
import { join } from 'node:path';
import type { Profile } from '../../adapters/claude/index.ts';
import { readText, writeAtomic } from '../../adapters/state/disk.ts';
import { fingerprint, stampOf } from '../../adapters/state/stamp.ts';
import type { Croft } from '../../croft.ts';
import { cliScript } from '../../package.ts';
import type { Assignment } from '../worktrees/index.ts';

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
    *'"method":"tools/list"'*) reply '"result":'"$tools" ;;
    *'"method":"server/discover"'*) reply '"error":{"code":-32601,"message":"Method not found"}' ;;
    *) printf '%s\\n' "$line" | "$@" || reply '"error":{"code":-32603,"message":"Croft cannot find this agent or its workspace"}' ;;
  esac
done
`;

const toolsDir = ({ stateDir }: Croft): string => join(stateDir, 'tools');
const relayFile = (croft: Croft): string => join(toolsDir(croft), 'relay.sh');

export async function installRelay(croft: Croft): Promise<void> {
  if (readText(relayFile(croft)) !== RELAY) await writeAtomic(relayFile(croft), RELAY);
}

/** Where the relay keeps the server's description of itself, which depends only on the build and on this right. */
export function describedFile(croft: Croft, editsTriggers: boolean): string {
  return join(toolsDir(croft), `${fingerprint([stampOf([cliScript]), editsTriggers]).slice(0, 16)}.jsonl`);
}

/** The MCP server of one run, which takes it for `caller`. */
export function toolServer(croft: Croft, { project, role }: Assignment, caller: string): Profile['mcpServer'] {
  const editsTriggers = project.hooksMcpEnabled && Object.hasOwn(project.agents, role);
  const server = [process.execPath, cliScript, 'mcp', '--root', croft.root, '--agent', caller];
  return { command: '/bin/sh', args: [relayFile(croft), describedFile(croft, editsTriggers), ...server] };
}
