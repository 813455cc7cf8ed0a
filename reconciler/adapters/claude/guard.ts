/** Claude Code's own tools run in its process, outside the sandbox. This judges each call by the sandbox's policy. */
import { homedir } from 'node:os';
import { isAbsolute, resolve } from 'node:path';
import { allowsHost } from '../../../schema/sandbox.ts';
import { type Access, accessTo, type Policy } from '../shell/policy.ts';
import { destinationOf, isInside } from '../state/disk.ts';

export interface ToolCall {
  hook_event_name: 'PreToolUse' | 'PermissionRequest';
  permission_mode: string;
  cwd: string;
  tool_name: string;
  tool_input: Record<string, unknown>;
}

/** `allow`: the policy holds it, so nobody need be asked. `pass`: the policy says nothing of it. */
export type Verdict = { kind: 'allow' | 'pass' } | { kind: 'deny'; reason: string; host?: string };

const ALLOW: Verdict = { kind: 'allow' };
const deny = (reason: string): Verdict => ({ kind: 'deny', reason });

/** Outside the sandbox these show Claude Code's own environment and terminal. */
const KERNEL = ['/proc', '/dev'];

const textOf = (value: unknown): string => (typeof value === 'string' ? value.trim() : '');

/** Where a path leads if ".." is taken out first, as Claude Code does, and where if the system follows it as it is. */
function destinationsOf(typed: string, cwd: string): string[] {
  const path = typed.replace(/^~(?=\/|$)/, () => homedir());
  return [resolve(cwd, path), isAbsolute(path) ? path : `${cwd}/${path}`].map(destinationOf);
}

function judgePath(policy: Policy, typed: string, cwd: string, needed: Access): Verdict {
  for (const path of destinationsOf(typed, cwd)) {
    const access = KERNEL.some((dir) => isInside(dir, path)) ? 'none' : accessTo(policy, path);
    if (access === 'none' && needed === 'read') return deny(`it may not read ${path}`);
    if (access !== 'write' && needed === 'write')
      return deny(`it may not write ${path}. Its brief names a folder for temporary files`);
  }
  return ALLOW;
}

function judgeSearch(policy: Policy, { cwd, tool_name, tool_input }: ToolCall): Verdict {
  const dir = textOf(tool_input.path) || cwd;
  const hidden = [...policy.hide, ...KERNEL];
  const takesInHidden = destinationsOf(dir, cwd).some((top) => hidden.some((path) => isInside(top, path)));
  const leaves = tool_name === 'Glob' && /^[/~]|\.\./.test(textOf(tool_input.pattern));
  return takesInHidden || leaves ? deny('this search must be made in the shell') : judgePath(policy, dir, cwd, 'read');
}

function judgeUrl({ network }: Policy, typed: string): Verdict {
  const { hostname: host, port, protocol } = new URL(typed);
  // Claude Code turns http into https.
  const ports = port === '' ? [443, ...(protocol === 'http:' ? [80] : [])] : [Number(port)];
  if (!network || ports.some((each) => allowsHost(network.hosts, host, each))) return ALLOW;
  return {
    kind: 'deny',
    host,
    reason: `it may not reach ${host}. A person can add that to sandbox.hosts in project.yaml`,
  };
}

export function judgeCall(policy: Policy, call: ToolCall): Verdict {
  const { cwd, tool_input: input } = call;
  switch (call.tool_name) {
    case 'Bash':
    case 'WebSearch':
      return ALLOW;
    case 'Monitor':
      return input.command === undefined ? deny('it may watch only a command') : ALLOW;
    case 'Read':
      return judgePath(policy, textOf(input.file_path), cwd, 'read');
    case 'Write':
    case 'Edit':
    case 'NotebookEdit':
      return judgePath(policy, textOf(input.file_path ?? input.notebook_path), cwd, 'write');
    case 'Glob':
    case 'Grep':
      return judgeSearch(policy, call);
    case 'WebFetch':
      return judgeUrl(policy, textOf(input.url));
    case 'Workflow':
      return input.scriptPath === undefined
        ? { kind: 'pass' }
        : judgePath(policy, textOf(input.scriptPath), cwd, 'read');
    case 'EnterWorktree':
      return deny('it may not make a worktree');
    // Claude Code would attach any file that the timer's prompt names as @path.
    case 'CronCreate':
    case 'ScheduleWakeup':
      return deny('it may not set a timer');
    default:
      return input.isolation === undefined ? { kind: 'pass' } : deny('it may not make a worktree');
  }
}

/** What the hook prints. In any mode but acceptEdits, the person has chosen to be asked. */
export function answerOf(call: ToolCall, verdict: Verdict, mayApprove: boolean): object | undefined {
  const { hook_event_name: hookEventName, permission_mode: mode } = call;
  if (verdict.kind === 'pass' || (verdict.kind === 'allow' && !(mayApprove && mode === 'acceptEdits')))
    return undefined;
  const message = verdict.kind === 'deny' ? `This agent is in Croft's sandbox: ${verdict.reason}.` : undefined;
  const answer =
    hookEventName === 'PreToolUse'
      ? { permissionDecision: verdict.kind, permissionDecisionReason: message }
      : { decision: { behavior: verdict.kind, message } };
  return { hookSpecificOutput: { hookEventName, ...answer } };
}
