import { execa } from 'execa';
import { slugOf } from '../../../schema/names.ts';
import { clip } from '../../../schema/words.ts';
import { findOwner } from '../../adapters/state/owner.ts';
import type { Croft } from '../../croft.ts';
import { mask } from '../secrets/index.ts';

const TIMEOUT_MS = 30_000;
const MAX_TEXT = 500;

export interface News {
  event: 'waiting' | 'failed' | 'finished' | 'review';
  key: string;
  /** An agent id, `<slug>/trigger:<name>`, or the slug for news of a whole project. */
  agent: string;
  text: string;
  /** The path of the page that shows it. */
  page: string;
}

async function run(croft: Croft, command: string, { event, key, agent, text, page }: News): Promise<void> {
  const { url, publicUrl = url } = findOwner(croft.stateDir, croft.root) ?? {};
  // The facts go in as variables, so that an agent's words never become part of the command.
  const env = {
    ...croft.env,
    CROFT_EVENT: event,
    CROFT_AGENT: agent,
    CROFT_PROJECT: slugOf(key),
    CROFT_TEXT: clip(await mask(croft, croft.tree.get(key), text), MAX_TEXT).replaceAll('\0', ''),
    CROFT_LINK: publicUrl === undefined ? '' : publicUrl + page,
  };
  const options = { cwd: croft.root, env, extendEnv: false, timeout: TIMEOUT_MS, stdin: 'ignore' } as const;
  await execa('/bin/sh', ['-c', command], options);
}

/** Runs CROFT_NOTIFY, if it is set, and does not wait for it. */
export function notify(croft: Croft, news: News): void {
  if (croft.env.CROFT_NOTIFY)
    run(croft, croft.env.CROFT_NOTIFY, news).catch((error: Error) =>
      croft.log(`CROFT_NOTIFY failed: ${error.message}`),
    );
}
