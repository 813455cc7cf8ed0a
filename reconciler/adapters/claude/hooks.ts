// Hooks miss transitions (Esc fires none), so state comes from activity.ts. They supply what it lacks: the prompt that
// was accepted, the reply, and the timers. Each leaves its latest payload in a file, which works while Croft is down.
import { readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { Refusal } from '../engine/accounts.ts';
import { shellQuote } from '../shell/quote.ts';
import { makeDir } from '../state/disk.ts';
import { clearMod } from './mod.ts';
import { refusalOf } from './refusals.ts';
import { REQUEST_SECONDS, requestHooks } from './requests.ts';
import { isTaskNotice } from './transcripts/user-text.ts';

const SLOTS = {
  SessionStart: 'start',
  UserPromptSubmit: 'prompt',
  PermissionRequest: 'request',
  Stop: 'stop',
  StopFailure: 'failure',
  SessionEnd: 'exit',
} as const;
export type Slot = (typeof SLOTS)[keyof typeof SLOTS];

const payload = z.object({
  session_id: z.string(),
  prompt: z.string().default(''),
  last_assistant_message: z.string().default(''),
  error: z.string().optional(),
  reason: z.string().optional(),
  tool_name: z.string().optional(),
  session_crons: z.array(z.unknown()).default([]),
});

export interface TurnEnd {
  at: number;
  /** The reply, or the API's error. */
  text: string;
  failed: boolean;
  /** The failure is the account's, and no fault of the prompt. */
  refusal?: Refusal;
}

/** What the hooks of one process have reported. */
export interface Signals {
  chat?: string;
  /** `isOwn`: Claude Code made it itself, when a background command ended. */
  prompt?: { at: number; text: string; isOwn: boolean };
  /** How the latest prompt's turn ended; absent while it runs, and after Esc. */
  end?: TurnEnd;
  /** The tool that last asked for permission in this turn. */
  asking?: string;
  hasTimers: boolean;
  /** Someone left it with `/exit` or Ctrl-D. */
  quit?: boolean;
}

export const slotFile = (dir: string, slot: Slot): string => join(dir, `${slot}.json`);

/** Claude Code puts a hook's output into a file in place of the chat from 10,000 characters on. */
const MAX_OPENING_BYTES = 9000;

/** A project's `env` may set a PATH without them. */
export const USUAL_PATH = 'PATH=$PATH:/usr/bin:/bin';

/** With `args`, Claude Code starts it outside the sandbox. */
const hook = (script: string, timeout?: number): object => ({
  hooks: [{ type: 'command', command: '/bin/sh', args: ['-c', `${USUAL_PATH}; ${script}`], timeout }],
});

/** For a run that nobody can be asked about. */
export function guardSettings(guard: string): object {
  return { PreToolUse: [hook(guard)], PermissionRequest: [hook(guard)] };
}

/** `opening` is a file to show the model at the start of each new chat, if it exists then. `guard` is the gate's. */
export function hookSettings(dir: string, opening: string, nudgeFile: string, guard?: string): object {
  const hooks = new Map<string, object[]>();
  const add = (event: string, entry: object): unknown => hooks.set(event, [...(hooks.get(event) ?? []), entry]);
  for (const [event, slot] of Object.entries(SLOTS)) {
    const file = shellQuote(slotFile(dir, slot));
    // A hook that exits 2 blocks the prompt, and that is what sh does when the folder has moved.
    add(event, hook(`{ cat >${file}.$$ && mv -f ${file}.$$ ${file}; } 2>/dev/null; exit 0`));
  }
  const { noteCall, forgetCalls, ask } = requestHooks(dir, nudgeFile, guard);
  if (guard !== undefined) add('PreToolUse', hook(guard));
  add('PreToolUse', hook(noteCall));
  add('UserPromptSubmit', hook(forgetCalls));
  add('PermissionRequest', hook(ask, REQUEST_SECONDS));
  const file = shellQuote(opening);
  const heading = shellQuote(`The start of ${opening}:`);
  const show = `if [ -s ${file} ]; then printf '%s\\n' ${heading}; head -c ${MAX_OPENING_BYTES} ${file}; fi; exit 0`;
  add('SessionStart', { matcher: 'startup|clear', ...hook(show) });
  return Object.fromEntries(hooks);
}

function readSlot(dir: string, slot: Slot): (z.infer<typeof payload> & { at: number }) | undefined {
  const file = slotFile(dir, slot);
  const at = statSync(file, { throwIfNoEntry: false })?.mtimeMs;
  if (at === undefined) return undefined;
  try {
    return { ...payload.parse(JSON.parse(readFileSync(file, 'utf8'))), at };
  } catch {
    // Removed since the stat, or from a Claude Code whose payloads have changed: either way, no news.
    return undefined;
  }
}

export function readSignals(dir: string): Signals {
  const [start, prompt, request, stop, failure, exit] = Object.values(SLOTS).map((slot) => readSlot(dir, slot));
  const last = failure && failure.at >= (stop?.at ?? 0) ? failure : stop;
  const since = prompt?.at ?? Infinity;
  const end = last && {
    at: last.at,
    text: last.last_assistant_message,
    failed: last === failure,
    refusal: last === failure ? refusalOf(last.last_assistant_message, last.error) : undefined,
  };
  return {
    chat: start?.session_id,
    prompt: prompt && { at: prompt.at, text: prompt.prompt, isOwn: isTaskNotice(prompt.prompt) },
    end: end && end.at >= since ? end : undefined,
    asking: request && request.at >= since ? request.tool_name : undefined,
    quit: exit?.reason === 'prompt_input_exit',
    hasTimers: Boolean(stop?.session_crons.length),
  };
}

/** Croft's MCP server makes this file when Claude Code has asked for its tools. */
export const toolsListedFile = (dir: string): string => join(dir, 'tools-listed');

/** The holder of another engine says there why it has ended. */
export const faultFile = (dir: string): string => join(dir, 'fault');

/** Before a prompt is typed, so that the next one to appear is known to be new. */
export function clearPrompt(dir: string): void {
  makeDir(dir);
  rmSync(slotFile(dir, 'prompt'), { force: true });
}

/** Before a start. A resumed chat takes its timers up again, and only the last Stop tells of them. */
export function clearSignals(dir: string, resumed: boolean): void {
  clearMod(dir);
  for (const file of [toolsListedFile(dir), faultFile(dir)]) rmSync(file, { force: true });
  for (const slot of Object.values(SLOTS)) {
    if (slot !== 'stop' || !resumed) rmSync(slotFile(dir, slot), { force: true });
  }
}
