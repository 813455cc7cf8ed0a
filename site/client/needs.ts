/** What needs the person: a callout for each agent that waits or has failed, and a line for each task or failed message. */
import type { Task } from '../../reconciler/features/tasks/index.ts';
import { taskPath } from '../../schema/addresses.ts';
import type { MachineStatus } from '../../schema/machine-status.ts';
import { nameOfAgent, parseAgentId, slugOf } from '../../schema/names.ts';
import { needsPerson, type Session } from '../../schema/session.ts';
import { plural } from '../../schema/words.ts';
import { TASK_TONES } from '../lib/tasks.ts';
import { all, fromTemplate, one, setText } from './dom.ts';
import { paintRequests } from './requests.ts';
import { paintSessions } from './session-list.ts';
import type { Snapshot } from './socket.ts';

const MAX_NOTICES = 5;

interface Notice {
  href: string;
  name: string;
  state: string;
  text: string;
  tone: string;
}

export function noticeOfTask({ project, name, address, title, status, verdict, reason, blocked }: Task): Notice {
  const state = blocked
    ? 'is held up:'
    : status === 'failed'
      ? 'failed:'
      : `is in review${verdict ? ` (${verdict})` : ''}:`;
  return {
    href: taskPath(project, name),
    name: address,
    state,
    text: reason ?? title,
    tone: blocked ? 'waiting' : TASK_TONES[status],
  };
}

function noticeOfMessages(id: string, count: number): Notice {
  const { key = '', agent = '' } = parseAgentId(id) ?? {};
  const name = `${slugOf(key)}/${nameOfAgent(agent)}`;
  const text = `${plural(count, 'message')} to resend or dismiss`;
  return { href: '/status/#inbox', name, state: 'failed:', text, tone: 'failed' };
}

function noticeOfMachine({ name, reason }: MachineStatus): Notice[] {
  return reason === null ? [] : [{ href: '/status/#machines', name, state: '', text: reason, tone: 'warning' }];
}

function paintNotices(list: HTMLElement, notices: Notice[]): void {
  const signature = JSON.stringify(notices);
  if (list.dataset.shown === signature) return;
  list.dataset.shown = signature;
  list.hidden = notices.length === 0;
  const shown = notices.slice(0, MAX_NOTICES).map(({ href, name, state, text, tone }) => {
    const notice = fromTemplate('notice');
    notice.dataset.status = tone;
    Object.assign(one('a', notice), { href, textContent: name });
    setText(one('strong', notice), state);
    setText(one('.muted', notice), text);
    return notice;
  });
  const more = notices.slice(MAX_NOTICES);
  const link = Object.assign(document.createElement('a'), {
    className: 'link',
    href: '/tasks/',
    textContent: `And ${more.length} more`,
  });
  list.replaceChildren(...shown, ...(more.length > 0 ? [link] : []));
}

function paintCallout(callout: HTMLElement, session: Session, here: string): void {
  const { status, requests = [], needsTrust, machine = here } = session;
  const where = machine === here ? '' : ` on ${machine}`;
  const isCarried = requests.length > 0;
  setText(one('strong', callout), `${status === 'failed' ? 'failed' : 'is waiting'}${where}${isCarried ? '' : ':'}`);
  setText(one('.reason', callout), isCarried ? '' : (session.reason ?? ''));
  paintRequests(one('.requests', callout), requests);
  one(':scope > .elsewhere', callout).hidden = status !== 'waiting' || isCarried || needsTrust === true;

  const screen = one('.screen', callout);
  const fold = one<HTMLDetailsElement>(':scope > details', callout);
  // Open on the project's own page, where there is room. After that it is the reader's to fold.
  if (screen.textContent === '') fold.open = document.body.dataset.project !== undefined;
  setText(screen, isCarried ? '' : (session.screen?.replace(/^\s*\n|\s+$/g, '') ?? ''));
  fold.hidden = screen.textContent === '';
  one(':scope > .inline', callout).hidden = isCarried;
  one('[data-do="trust"]', callout).hidden = !needsTrust;
  one('[data-do="wake"]', callout).hidden = status !== 'failed';
}

function paintCount(agents: number, tasks: number, isAllKnown: boolean): void {
  const count = agents + tasks;
  const text =
    [agents > 0 && plural(agents, 'agent'), tasks > 0 && plural(tasks, 'task')].filter(Boolean).join(', ') ||
    (isAllKnown ? 'Nobody' : 'Nobody here');
  for (const figure of all('[data-need]')) {
    setText(figure, text);
    figure.dataset.status = count === 0 ? 'ok' : 'waiting';
  }
  const pill = one('#need');
  pill.hidden = count === 0;
  const words = count === 1 ? 'needs you' : 'need you';
  pill.ariaLabel = `${count} ${words}`;
  setText(one('.number', pill), String(count));
  setText(one('.wide-only', pill), words);
  document.title = `${count === 0 ? '' : `(${count}) `}${document.body.dataset.title}`;
}

export function paintNeeds({ sessions, tasks, failed, machine, machines }: Snapshot): void {
  const needy = sessions.filter(needsPerson);
  paintCount(
    new Set([...needy.map(({ session_id }) => session_id), ...Object.keys(failed)]).size,
    tasks.length,
    machines.every(({ state }) => state === 'up'),
  );
  const section = document.querySelector<HTMLElement>('#needs');
  if (!section) return;

  const { only, lists = '' } = section.dataset;
  const isHere = (slug: string): boolean => !only && (document.body.dataset.project ?? slug) === slug;
  const callouts = needy.filter(({ session_id, project }) => session_id === only || isHere(project));
  // A page that lists the messages or the tasks themselves needs no word of them.
  const unlisted = lists.includes('tasks') ? [] : tasks;
  const unsent = lists.includes('messages') ? [] : Object.entries(failed);
  const notices = [
    ...(lists.includes('machines') ? [] : machines.flatMap(noticeOfMachine)),
    ...unsent
      .filter(([id]) => id === only || isHere(slugOf(parseAgentId(id)?.key ?? '')))
      .map(([id, count]) => noticeOfMessages(id, count)),
    ...unlisted.filter(({ project }) => isHere(project)).map(noticeOfTask),
  ];
  paintSessions(one('[data-callouts]', section), 'callout', callouts, (callout, session) =>
    paintCallout(callout, session, machine),
  );
  paintNotices(one('[data-notices]', section), notices);
  section.hidden = callouts.length + notices.length === 0;
}
