/** An engine with no process and no model, for tests of policy. It passes the contract in test/features/engines/. */
import { randomUUID } from 'node:crypto';
import { execa } from 'execa';
import type { Croft } from '../../reconciler/croft.ts';
import { chatFile } from '../../reconciler/features/chats/index.ts';
import { type Engine, tmuxEngine } from '../../reconciler/features/engines/index.ts';
import { prepareAssignment, runCommand } from '../../reconciler/features/runs/index.ts';
import type { Assignment } from '../../reconciler/features/worktrees/index.ts';
import type { AgentRequest, Answer } from '../../schema/request.ts';
import { ADD_TASK, commandFor, FINISH, finishFor, LAST_WORDS, proposalsFor } from './task-model.ts';
import { appendRecords, call, reply, result, user } from './transcript.ts';

interface Run {
  id: string;
  assignment: Assignment;
  chat: string;
  isParked: boolean;
  model?: string;
  waiting: string[];
  turn?: { end: AbortController; ended: Promise<void>; since: number };
  request?: AgentRequest & { settle: (answer: Answer) => void };
}

export interface FakeTurn {
  run: string;
  dir: string;
  prompt: string;
}

interface Options {
  /** Does a turn's work and gives its last words, in place of the directives of task-model.ts. */
  act?: (turn: FakeTurn) => Promise<string>;
  /** No turn begins until `work` is called. */
  isManual?: boolean;
}

const aborted = (signal: AbortSignal) =>
  new Promise<never>((_, fail) => signal.addEventListener('abort', () => fail(signal.reason)));

export function fakeEngine(open: () => Croft, { act, isManual = false }: Options = {}) {
  const runs = new Map<string, Run>();
  const kept = new Map<string, string[]>();
  const tags = new Set<string>();
  const fromCroft = new Set<string>();
  const chats = new Map<string, string[]>();
  const prompts: string[] = [];
  let held: (() => void)[] = [];
  const nudge = (run: Run) => isManual || open().nudge(run.assignment.project.key);
  // Its chats are written as Claude Code's are, so that they are listed, counted and moved like any other.
  const lastTurn: Engine['lastTurn'] = (project, chat) => tmuxEngine(open()).lastTurn(project, chat);
  const note = (run: Run, record: object) =>
    appendRecords(chatFile(run.assignment.project, run.chat), { ...record, sessionId: run.chat });

  function ask(run: Run, command: string) {
    return new Promise<Answer>((settle) => {
      const { id: session_id, assignment } = run;
      const about = { kind: 'permission', tool: 'Bash', input: { command }, cwd: assignment.dir } as const;
      run.request = { ...about, id: randomUUID(), session_id, grants: [], since: Date.now(), settle };
      nudge(run);
    });
  }

  async function follow(run: Run, prompt: string, signal: AbortSignal) {
    const earlier = chats.get(run.chat)!.join('\n');
    if (prompt.includes('@@hold')) await new Promise<void>((release) => held.push(release));
    const command = commandFor(prompt, earlier);
    const { dir: cwd, project } = run.assignment;
    const isConfined = project.sandbox.covers !== 'none';
    const isUnasked = project.allowedTools.includes('Bash') || (isConfined && project.permissionMode === 'acceptEdits');
    const isAllowed = command && (isUnasked || (await ask(run, command)).decision !== 'deny');
    if (isAllowed && isConfined) await runCommand(open(), run.assignment, command, { signal });
    else if (isAllowed)
      await execa('sh', ['-c', command], {
        cwd,
        env: open().env,
        extendEnv: false,
        reject: false,
        cancelSignal: signal,
      });
    const finish = finishFor(prompt, earlier);
    if (finish) for (const record of [call('finish', FINISH, finish), result('finish', 'Noted.')]) note(run, record);
    return command === undefined ? `echo: ${prompt}` : LAST_WORDS;
  }

  function begin(run: Run) {
    const isHeld = run.isParked && run.assignment.worktree === undefined;
    const prompt = run.turn || isHeld ? undefined : run.waiting.shift();
    if (prompt === undefined) return;
    prompts.push(prompt);
    chats.set(run.chat, [...(chats.get(run.chat) ?? []), prompt]);
    note(run, user(prompt));
    for (const proposal of proposalsFor(prompt))
      for (const record of [call('add', ADD_TASK, proposal), result('add', 'Noted.')]) note(run, record);
    const end = new AbortController();
    // A task that has been moved here in review has no worktree until its agent starts.
    const work = prepareAssignment(open(), run.assignment).then(() =>
      act ? act({ run: run.id, dir: run.assignment.dir, prompt }) : follow(run, prompt, end.signal),
    );
    const ended = Promise.race([work, aborted(end.signal)])
      .then(
        (text) => note(run, reply(text)),
        (error: unknown) => {
          if (!end.signal.aborted) throw error;
          if (error === 'cancel') note(run, user([{ type: 'text', text: '[Request interrupted by user]' }]));
        },
      )
      .finally(() => {
        run.turn = run.request = undefined;
        if (!isManual && runs.get(run.id) === run) begin(run);
        nudge(run);
      });
    run.turn = { end, ended, since: open().now() };
  }

  function send(id: string, text: string) {
    const run = runs.get(id)!;
    run.waiting.push(text);
    if (!isManual) begin(run);
    nudge(run);
  }

  async function endTurn(id: string, how: 'cancel' | 'crash') {
    const { turn } = runs.get(id) ?? {};
    turn?.end.abort(how);
    await turn?.ended;
  }

  const engine: Engine = {
    preflight: async () => undefined,
    async open(id, assignment, { model }, chat) {
      const run = Object.assign(runs.get(id) ?? { id, chat, waiting: kept.get(id) ?? [] }, {
        assignment,
        model,
        isParked: false,
      });
      kept.delete(id);
      runs.set(id, run);
      if (!isManual) begin(run);
    },
    async prompt(id, tag, text) {
      fromCroft.add(text);
      if (!tags.has(tag)) send(id, text);
      tags.add(tag);
    },
    send: async (id, text) => send(id, text),
    async observe(id) {
      const run = runs.get(id);
      if (!run) return undefined;
      const known = { state: run.isParked ? 'parked' : 'open', chat: run.chat, model: run.model } as const;
      const before = prompts.length;
      const isBusy = () => run.turn !== undefined || run.waiting.length > 0;
      const turn = isBusy() ? 'busy' : await lastTurn(run.assignment.project, run.chat);
      if (turn === 'busy' || isBusy())
        return run.request
          ? { ...known, activity: 'working', isAsking: true, reason: 'its agent is waiting for you' }
          : { ...known, activity: 'working', activeSince: isManual ? undefined : run.turn?.since };
      return prompts.length === before ? { ...known, activity: 'idle', lastTurn: turn } : engine.observe(id);
    },
    lastTurn,
    proposals: (project, chat) => tmuxEngine(open()).proposals(project, chat),
    requests: async (id) =>
      [...runs.values()].flatMap(({ request }) =>
        request && (id ?? request.session_id) === request.session_id ? request : [],
      ),
    async answer(id, requestId, answer) {
      const run = runs.get(id);
      if (run?.request?.id !== requestId) return false;
      run.request.settle(answer);
      run.request = undefined;
      return true;
    },
    cancel: (id) => endTurn(id, 'cancel'),
    async park(id) {
      runs.get(id)!.isParked = true;
    },
    async vacate(id) {
      const waiting = runs.get(id)?.waiting.filter((text) => !fromCroft.has(text)) ?? [];
      await engine.close(id);
      kept.set(id, waiting);
    },
    async close(id) {
      kept.delete(id);
      runs.get(id)?.waiting.splice(0);
      await endTurn(id, 'crash');
      runs.delete(id);
    },
  };

  return Object.assign(engine, {
    /** All that its runs have been told, oldest first. */
    prompts,
    has: (id: string) => runs.has(id),
    /** Ends a turn as the death of its process would. */
    crash: (id: string) => endTurn(id, 'crash'),
    /** Lets the turns go on that `@@hold` has stopped. */
    release() {
      for (const release of held) release();
      held = [];
    },
    /** Does the next turn of each run that has a prompt. Says whether there was one. */
    async work() {
      for (const run of runs.values()) begin(run);
      const turns = [...runs.values()].flatMap(({ turn }) => (turn ? [turn.ended] : []));
      return (await Promise.all(turns)).length > 0;
    },
    closeAll: async () => {
      await Promise.all([...runs.keys()].map((id) => engine.close(id)));
    },
  });
}

export type FakeEngine = ReturnType<typeof fakeEngine>;
