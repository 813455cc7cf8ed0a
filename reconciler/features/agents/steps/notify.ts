import { agentPath, requestPath } from '../../../../schema/addresses.ts';
import { slugOf, taskOfAgent } from '../../../../schema/names.ts';
import { gistOf } from '../../../../schema/request.ts';
import type { HookedRequest } from '../../../adapters/claude/index.ts';
import type { Step } from '../../../loop/controller.ts';
import { type News, notify } from '../../runs/index.ts';
import type { Fleet, ObservedAgent } from '../fleet.ts';
import { updateRecord } from '../records.ts';
import { statusOfAgent } from '../status.ts';
import { stepOf } from './step.ts';

interface Notice extends Pick<News, 'event' | 'text' | 'page'> {
  /** The same for as long as there is nothing new to tell. */
  mark: string;
}

/** Each request is told once, however many are open. */
function noticeOfRequest({ record: { notified = '' } }: ObservedAgent, open: HookedRequest[]): Notice | undefined {
  const told = open.map(({ id }) => id).filter((id) => notified.includes(id));
  const request = open.find(({ id }) => !told.includes(id));
  return (
    request && {
      event: 'waiting',
      text: gistOf(request),
      page: requestPath(request.id),
      mark: ['asked', ...told, request.id].join(' '),
    }
  );
}

function noticeOf(agent: ObservedAgent, fleet: Fleet, now: number): Notice | undefined {
  if (agent.asking?.open.length) return noticeOfRequest(agent, agent.asking.open);
  const { status, reason, since } = statusOfAgent(agent, fleet, now);
  const { end } = agent.signals;
  const text = reason ?? '';
  const page = agentPath(slugOf(agent.key), agent.name);
  if (status === 'waiting') return { event: status, text, page, mark: `waiting ${since}` };
  // A start that fails again at each retry is one piece of news.
  if (status === 'failed') return { event: status, text, page, mark: `failed ${end?.at ?? ''} ${text}` };
  if (!end || end.failed || status === 'active' || taskOfAgent(agent.name) !== undefined) return undefined;
  return { event: 'finished', text: end.text, page, mark: `finished ${end.at}` };
}

export function planNotice(agent: ObservedAgent, fleet: Fleet, now: number): Step[] {
  const notice = fleet.notifies && !agent.fault ? noticeOf(agent, fleet, now) : undefined;
  if (!notice || notice.mark === agent.record.notified) return [];
  const step: Step = stepOf(agent, 'notify', `Run CROFT_NOTIFY: ${agent.id} ${notice.event}`, async (croft) => {
    await updateRecord(croft.stateDir, agent.id, { notified: notice.mark });
    notify(croft, { ...notice, key: agent.key, agent: agent.id });
  });
  return [step];
}
