import { join } from 'node:path';
import dayjs from 'dayjs';
import * as z from 'zod';
import type { Project } from '../../../schema/project.ts';
import { oneLine } from '../../../schema/words.ts';
import { type Refusal, REFUSAL_KINDS } from '../../adapters/engine/accounts.ts';
import { fingerprint } from '../../adapters/state/stamp.ts';
import { defineStore } from '../../adapters/state/store.ts';
import type { Croft } from '../../croft.ts';

const limitSchema = z.object({
  kind: z.enum(REFUSAL_KINDS),
  text: z.string(),
  until: z.number().optional(),
  /** A probe asks as the run did that was refused. */
  asker: z.object({
    account: z.string().optional(),
    env: z.record(z.string(), z.string()),
    model: z.string().optional(),
  }),
  probes: z.number(),
  probedAt: z.number(),
});

export type Limit = z.infer<typeof limitSchema>;

// One that is lost is met again by the next run.
export const limits = defineStore({ path: 'limits/*.json', version: 1, schema: limitSchema, onDamage: 'rebuild' });

export const limitsDir = ({ stateDir }: Croft): string => join(stateDir, 'limits');

/** A project whose `env` names another provider or key has limits of its own. */
function payerOf({ accounts }: Croft, { account = '', env }: Project): string {
  const own = Object.entries(env).filter(([name]) => accounts.choosesPayer(name));
  return `${account}_${own.length === 0 ? '' : fingerprint(own)}`;
}

export function readLimit(croft: Croft, project: Project): Limit | undefined {
  return limits.at(croft.stateDir, payerOf(croft, project)).read();
}

/** From now on the account's work waits, until a probe gets through. */
export async function noteLimit(
  croft: Croft,
  project: Project,
  refusal: Refusal,
  model: string | undefined,
): Promise<void> {
  const asker = { account: project.account, env: project.env, model };
  await limits
    .at(croft.stateDir, payerOf(croft, project))
    .update((known) => known ?? { ...refusal, asker, probes: 0, probedAt: 0 });
}

export function describeLimit(croft: Croft, { kind, text, until, asker }: Limit): { reason: string; hint: string } {
  const whose = asker.account === undefined ? '' : ` of the account ${asker.account}`;
  const said = oneLine(text, 200);
  const hint = 'What is queued goes on by itself afterwards. "croft run" and "croft sweep" do not queue.';
  if (kind === 'login')
    return { reason: `the login${whose} is refused (${said})`, hint: `${croft.accounts.loginAdvice(asker)} ${hint}` };
  if (kind === 'outage') return { reason: `the API is not answering (${said})`, hint };
  const end = until === undefined ? ` (${said})` : `, until ${dayjs(until).format('YYYY-MM-DD HH:mm')}`;
  return { reason: `the usage limit${whose} is reached${end}`, hint };
}
