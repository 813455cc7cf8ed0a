import { execa } from 'execa';
import { socketName } from '../../reconciler/adapters/tmux/socket.ts';
import { suspend, wake } from '../../reconciler/features/agents/actions.ts';
import { findAgent } from '../../reconciler/features/agents/address.ts';
import { type MessageReport, readMessage } from '../../reconciler/features/agents/messages/report.ts';
import { sendMessage } from '../../reconciler/features/agents/messages/send.ts';
import { readSession } from '../../reconciler/features/agents/sessions.ts';
import type { Session, SessionStatus } from '../../schema/session.ts';
import type { Block } from './mock-api.ts';
import { sandbox, type SandboxOptions, until } from './sandbox.ts';

interface Options extends Pick<SandboxOptions, 'isPlain' | 'timings'> {
  /** project.yaml by slug. */
  projects: Record<string, string>;
  settings?: string;
  env?: Record<string, string>;
  trusted?: boolean;
}

const MESSAGE_RECORDS = ['user', 'assistant', 'attachment'];

const isBrief = (part: string | Block) => (typeof part === 'string' ? part : part.text)?.includes('# Croft\nYou are');

/** A sandbox with the real Claude Code, and ways to look at its agents as a person at the terminal would. */
export async function fleetBox({ projects, settings = '', trusted = true, ...options }: Options) {
  const box = await sandbox({ claude: true, settings, ...options });
  for (const [slug, yaml] of Object.entries(projects)) box.write(`${slug}/project.yaml`, `name: ${slug}\n${yaml}\n`);
  if (trusted) await box.claude.trust(box.root);

  const tmux = async (...args: string[]) => {
    const socket = socketName(box.root);
    const more = { env: box.env, extendEnv: false, stdin: 'ignore' } as const;
    return (await execa('tmux', ['-u', '-L', socket, ...args], more)).stdout;
  };
  const session = async (id: string) => (await readSession(box.open(), id)) as Session;
  /** What the model was asked in agents' chats: no titles, no sweeps. */
  const turns = () => box.claude.requests.filter(({ body }) => [body.system ?? []].flat().some(isBrief));

  const send = (to: string, message: string) => sendMessage(box.open(), { to, message });
  const answer = ({ id, to }: { id: string; to: string }) =>
    until(() => {
      const message = readMessage(box.open(), id);
      return message.done && message;
    }).catch(async () => {
      throw new Error(`no answer from ${JSON.stringify(await session(to))}\n${box.read('.git/croft/croft.log')}`);
    }) as Promise<MessageReport>;

  return Object.assign(box, {
    tmux,
    session,
    turns,
    prompts: () => turns().flatMap(({ prompt }) => (prompt === '' ? [] : [prompt])),
    /** Everything that the model was given in the latest turn. */
    lastRequest: () => JSON.stringify(turns().at(-1)?.body),
    send,
    answer,
    /** Needs `box.up()`. Gives the reply. */
    async ask(agent: string, text: string) {
      const { reply, error } = await answer(await send(agent, text));
      if (error !== undefined) throw new Error(error);
      return reply;
    },
    wake: (agent: string) => wake(box.open(), findAgent(box.open(), agent)),
    async suspend(id: string) {
      await suspend(box.open(), findAgent(box.open(), id));
      await until(async () => (await session(id)).pid === null);
    },
    screen: (id: string) => tmux('capture-pane', '-p', '-t', `=${id}:`),
    async reaches(id: string, ...statuses: SessionStatus[]) {
      return until(async () => {
        const current = await session(id);
        if (!statuses.includes(current?.status)) throw new Error(`${id} is ${JSON.stringify(current)}`);
        return current;
      });
    },
    /**
     * Waits until a message in the agent's transcript holds the text, which can be a moment after the model has seen it.
     * Claude Code's notes of its queue and its requests have it sooner, but a chat cannot go on from those.
     */
    written: (id: string, text: string) =>
      until(async () => {
        const { project, chat } = await session(id);
        const lines = box.read(`${project}/.chats/${chat}.jsonl`).split('\n');
        return lines.some((line) => line.includes(text) && MESSAGE_RECORDS.includes(JSON.parse(line).type));
      }),
    /** Types into the agent's input box, and waits until that shows. */
    async type(id: string, text: string) {
      await tmux('send-keys', '-t', `=${id}:`, '-l', text);
      await until(async () =>
        (await tmux('capture-pane', '-p', '-t', `=${id}:`)).includes(text.replace(/^!/, '').trim()),
      );
    },
    press: (id: string, key: string) => tmux('send-keys', '-t', `=${id}:`, key),
  });
}

export type FleetBox = Awaited<ReturnType<typeof fleetBox>>;
