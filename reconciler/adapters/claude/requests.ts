/**
 * Permission prompts, questions and plans. The hook of each leaves it in a folder of its own and waits on a pipe there,
 * so a request outlives Croft, and a pipe with no reader tells that its hook has ended.
 */

import { randomUUID } from 'node:crypto';
import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  linkSync,
  openSync,
  statSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { CroftError, hasCode } from '../../../schema/error.ts';
import type { AgentRequest, Answer } from '../../../schema/request.ts';
import { shellQuote } from '../shell/quote.ts';
import { listNames, readText, unlessMissing } from '../state/disk.ts';
import { poll } from '../state/process.ts';
import { type Fields, idOf } from './transcripts/entries.ts';
import { parseLine } from './transcripts/records.ts';

const REQUESTS = 'requests';
const CALLS = 'calls.jsonl';
const ASKED = 'asked.json';
const PIPE = 'pipe';
const ANSWER = 'answer.json';
/** A call asks for permission before this many others have begun. */
const RECENT_CALLS = 50;
/** After this, an open dialog is left to the terminal, and a batch turn takes it for a refusal. */
export const REQUEST_SECONDS = 7 * 86_400;

/** Shell commands for three hooks. A request has no id of its own, so each tool call's is noted as the call begins. */
export function requestHooks(
  signalsDir: string,
  nudgeFile: string,
  guard?: string,
): Record<'noteCall' | 'forgetCalls' | 'ask', string> {
  const [calls, folder, nudge] = [join(signalsDir, CALLS), join(signalsDir, REQUESTS), nudgeFile].map(shellQuote);
  const ask = [
    `exec 2>/dev/null; mkdir ${folder}`,
    `dir=$(mktemp -d ${folder}/XXXXXXXXXXXX) && cd "$dir" || exit 0`,
    `finish() { rm -rf "$dir"; touch ${nudge}; exit 0; }; trap finish EXIT HUP INT TERM`,
    `cat >input; tail -n ${RECENT_CALLS} ${calls} >${CALLS}`,
    // Claude Code asks about some calls although the guard has allowed them, such as an edit of .npmrc.
    ...(guard === undefined ? [] : [`(${guard}) <input | grep . && exit 0`]),
    `mkfifo ${PIPE} && exec 3<>${PIPE} && mv input ${ASKED} || exit 0`,
    `touch ${nudge}; read -r _ <&3 && cat ${ANSWER}`,
  ];
  return {
    noteCall: `{ cat; echo; } 2>/dev/null >>${calls}; exit 0`,
    forgetCalls: `rm -f ${calls}; exit 0`,
    ask: ask.join('; '),
  };
}

// No mode that would end all asking is ever offered.
const suggestion = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('addRules'),
    behavior: z.literal('allow'),
    rules: z.array(z.object({ toolName: z.string(), ruleContent: z.string().optional() })),
  }),
  z.object({ type: z.literal('addDirectories'), directories: z.array(z.string()) }),
  z.object({ type: z.literal('setMode'), mode: z.literal('acceptEdits') }),
  /** Another engine's, in its own words. */
  z.object({ type: z.literal('described'), words: z.string() }),
]);
type Suggestion = z.infer<typeof suggestion>;

const payload = z.object({
  tool_name: z.string(),
  tool_input: z.record(z.string(), z.unknown()),
  cwd: z.string().default(''),
  agent_id: z.string().optional(),
  agent_type: z.string().default('subagent'),
  permission_suggestions: z.array(z.unknown()).default([]),
});

export interface HookedRequest extends Omit<AgentRequest, 'session_id'> {
  dir: string;
  /** The tool call that it is about, where that is known. */
  call?: string;
  suggestions: Suggestion[];
  /** Its hook waits, and has been given no answer. */
  isUnanswered: boolean;
}

const KINDS = new Map<string, AgentRequest['kind']>([
  ['AskUserQuestion', 'question'],
  ['ExitPlanMode', 'plan'],
]);

function describeGrant(grant: Suggestion): string[] {
  if (grant.type === 'described') return [grant.words];
  if (grant.type === 'setMode') return ['Edit, make, move and remove files in its directories (acceptEdits)'];
  if (grant.type === 'addDirectories') return grant.directories.map((dir) => `Count ${dir} among its directories`);
  return grant.rules.map(
    ({ toolName, ruleContent }) => `Use ${toolName}${ruleContent === undefined ? ' in any way' : `(${ruleContent})`}`,
  );
}

/** False where nobody reads it. Opening and closing the pipe does not wake the hook. */
function writeToPipe(dir: string, text: string): boolean {
  try {
    const pipe = openSync(join(dir, PIPE), constants.O_WRONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
    try {
      return fstatSync(pipe).isFIFO() && (text === '' || writeSync(pipe, text) > 0);
    } finally {
      closeSync(pipe);
    }
  } catch (error) {
    if (hasCode(error, 'ENXIO', 'ENOENT', 'EPIPE')) return false;
    throw error;
  }
}

function findCall(dir: string, { tool_name, tool_input, agent_id }: z.infer<typeof payload>): string | undefined {
  const calls = (readText(join(dir, CALLS)) ?? '').split('\n').map((line) => parseLine(line) ?? {});
  const isSame = (call: Fields): boolean =>
    call.tool_name === tool_name && call.agent_id === agent_id && isDeepStrictEqual(call.tool_input, tool_input);
  return idOf(calls.findLast(isSame)?.tool_use_id);
}

function readRequest(dir: string): HookedRequest | undefined {
  const since = unlessMissing(() => statSync(join(dir, ASKED)).mtimeMs);
  const { data: asked } = payload.safeParse(parseLine(readText(join(dir, ASKED)) ?? ''));
  if (!asked || since === undefined) return undefined;
  const kind = KINDS.get(asked.tool_name) ?? 'permission';
  const offered = {
    permission: asked.permission_suggestions,
    plan: [{ type: 'setMode', mode: 'acceptEdits' }],
    question: [],
  };
  const suggestions = offered[kind].flatMap((each) => suggestion.safeParse(each).data ?? []);
  return {
    id: basename(dir),
    kind,
    tool: asked.tool_name,
    input: asked.tool_input,
    cwd: asked.cwd,
    grants: suggestions.flatMap(describeGrant),
    since: Math.floor(since),
    subagent: asked.agent_id === undefined ? undefined : asked.agent_type,
    dir,
    call: findCall(dir, asked),
    suggestions,
    isUnanswered: !existsSync(join(dir, ANSWER)) && writeToPipe(dir, ''),
  };
}

/** Oldest first, with those that are over and have yet to be released. `changedAt` is when one last came or went. */
export function readRequests(signalsDir: string): { requests: HookedRequest[]; changedAt: number } {
  const folder = join(signalsDir, REQUESTS);
  const requests = listNames(folder).flatMap((name) => readRequest(join(folder, name)) ?? []);
  const changedAt = statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return { requests: requests.sort((a, b) => a.since - b.since), changedAt };
}

export const DECLINED = 'The person has declined this.';

/** Claude Code joins several choices with commas, so one that has a comma of its own goes in quotes. */
const quoteChoice = (choice: string): string => (/^"|,/.test(choice) ? JSON.stringify(choice) : choice);
export const unquoteChoice = (choice: string): string =>
  choice.startsWith('"') ? (JSON.parse(choice) as string) : choice;

export function mapChoices(answers: Answer['answers'], change: (choice: string) => string): Answer['answers'] {
  return (
    answers &&
    Object.fromEntries(
      Object.entries(answers).map(([question, answer]) => [
        question,
        Array.isArray(answer) ? answer.map(change) : answer,
      ]),
    )
  );
}

function decisionOf({ kind, input, suggestions }: HookedRequest, { decision, message, answers }: Answer): object {
  // With "interrupt", a denial that comes late would abort a command that the terminal has approved.
  if (decision === 'deny') return { behavior: 'deny', message: message || DECLINED };
  return {
    behavior: 'allow',
    // Without it, the approval of a question or a plan is ignored.
    updatedInput: {
      permission: undefined,
      question: { ...input, answers: mapChoices(answers, quoteChoice) },
      plan: input,
    }[kind],
    // As suggested, some would be written to a settings file.
    updatedPermissions:
      decision === 'allow' ? undefined : suggestions.map((each) => ({ ...each, destination: 'session' })),
  };
}

/** Only the first to try succeeds. */
function leaveAnswer(dir: string, output: string): boolean {
  const draft = join(dir, randomUUID());
  try {
    writeFileSync(draft, output, { flag: 'wx' });
    linkSync(draft, join(dir, ANSWER));
    return true;
  } catch (error) {
    if (hasCode(error, 'EEXIST', 'ENOENT')) return false;
    throw error;
  }
}

const HOOK_EXIT_MS = 10_000;
const hasEnded = (dir: string): Promise<true | undefined> => poll(() => !writeToPipe(dir, ''), HOOK_EXIT_MS);

/** True once the hook has passed the answer on. False where another came first, or the hook has gone. */
export async function answerHook(request: HookedRequest, answer: Answer): Promise<boolean> {
  const hookSpecificOutput = { hookEventName: 'PermissionRequest', decision: decisionOf(request, answer) };
  if (!writeToPipe(request.dir, '') || !leaveAnswer(request.dir, JSON.stringify({ hookSpecificOutput }))) return false;
  writeToPipe(request.dir, '\n');
  if (await hasEnded(request.dir)) return true;
  throw new CroftError('unavailable', 'The agent has not picked the answer up yet', 'It gets it when it next runs.');
}

/** Ends a hook with no answer of its own, which leaves any dialog to the terminal. */
export async function releaseHook({ dir }: HookedRequest): Promise<void> {
  leaveAnswer(dir, '');
  writeToPipe(dir, '\n');
  await hasEnded(dir);
  await rm(dir, { recursive: true, force: true });
}
