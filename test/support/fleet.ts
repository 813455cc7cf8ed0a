import { execa } from 'execa';
import { tmuxOf } from '../../reconciler/controllers/agents/claude.ts';
import { readSession } from '../../reconciler/controllers/agents/sessions.ts';
import type { Session, SessionStatus } from '../../schema/session.ts';
import { sandbox, until } from './sandbox.ts';

interface Options {
  /** project.yaml by slug. */
  projects: Record<string, string>;
  settings?: string;
  env?: Record<string, string>;
  trusted?: boolean;
}

/** A sandbox with the real Claude Code, and ways to look at its agents as a person at the terminal would. */
export async function fleetBox({ projects, settings = '', env, trusted = true }: Options) {
  const box = await sandbox({ claude: true, settings, env });
  for (const [slug, yaml] of Object.entries(projects)) box.write(`${slug}/project.yaml`, `name: ${slug}\n${yaml}\n`);
  if (trusted) await box.claude.trust(box.root);

  const tmux = async (...args: string[]) => {
    const { socket } = tmuxOf(box.open());
    return (await execa('tmux', ['-u', '-L', socket, ...args], { env: box.env, extendEnv: false })).stdout;
  };
  const session = async (id: string) => (await readSession(box.open(), id)) as Session;
  /** What the model was asked in agents' chats: no titles, no sweeps. */
  const turns = () =>
    box.claude.requests.filter(({ body }) => JSON.stringify(body.system).includes('# Croft\\nYou are'));

  return Object.assign(box, {
    tmux,
    session,
    turns,
    prompts: () => turns().flatMap(({ prompt }) => (prompt === '' ? [] : [prompt])),
    /** Everything that the model was given in the latest turn. */
    lastRequest: () => JSON.stringify(turns().at(-1)?.body),
    ask: (agent: string, text: string, ...flags: string[]) =>
      box.croft('send', agent, '--wait', '--timeout', '60', ...flags, '--', text),
    screen: (id: string) => tmux('capture-pane', '-p', '-t', `=${id}:`),
    async reaches(id: string, ...statuses: SessionStatus[]) {
      return until(async () => {
        const current = await session(id);
        if (!statuses.includes(current?.status)) throw new Error(`${id} is ${JSON.stringify(current)}`);
        return current;
      });
    },
    /** Types into the agent's input box, and waits until that shows. */
    async type(id: string, text: string) {
      await tmux('send-keys', '-t', `=${id}:`, '-l', text);
      await until(async () => (await tmux('capture-pane', '-p', '-t', `=${id}:`)).includes(text.replace(/^!/, '')));
    },
    press: (id: string, key: string) => tmux('send-keys', '-t', `=${id}:`, key),
  });
}

export type FleetBox = Awaited<ReturnType<typeof fleetBox>>;
