/** Paints live agent state onto pages, which are generated without it. */
import { isRunning, needsPerson, type Session, type SessionStatus } from '../../schema/session.ts';
import { capitalize } from '../lib/format.ts';
import { isInTurn, toneOf, TONES } from '../lib/sessions.ts';
import { request } from './api.ts';
import { all, one, setText } from './dom.ts';
import { paintNeeds } from './needs.ts';
import { keepingPlace } from './place.ts';
import { onRender } from './refresh.ts';
import { paintSessions } from './session-list.ts';
import { onMessage, type Snapshot } from './socket.ts';

const INVITATIONS: Partial<Record<SessionStatus, string>> = { stopped: 'Wake', suspended: 'Resume', failed: 'Retry' };
const MAX_SLOTS = 28;

let here: string | undefined;

export function showSessions(): void {
  let snapshot: Snapshot | undefined;
  const paint = (): void => snapshot && paintAll(snapshot);
  onMessage('session_list', (message) => {
    snapshot = message;
    keepingPlace(paint);
  });
  onRender(paint);
  document.addEventListener('visibilitychange', paint);
}

function paintAll(snapshot: Snapshot): void {
  const { sessions, machine } = snapshot;
  here = machine;
  const byId = new Map(sessions.map((session) => [session.session_id, session]));
  const sessionOf = (element: HTMLElement): Session | undefined => byId.get(element.dataset.session ?? '');
  const running = sessions.filter(isRunning);

  for (const card of all('.agent')) paintCard(card, sessionOf(card));
  for (const link of all('.resting a')) link.hidden = (sessionOf(link)?.status ?? 'stopped') !== 'stopped';
  for (const desk of all('#desk')) paintDesk(desk, sessionOf(desk));
  for (const list of all('[data-running]')) paintSessions(list, 'runner', running, paintRunner);
  const own = sessions.filter((session) => (session.machine ?? machine) === machine);
  for (const figure of all('[data-cap]')) paintCap(figure, own.filter(isRunning), own);
  paintCounts(running);
  paintNeeds(snapshot);
}

function describe({ status, unseen, pending, machine = here, lastSeen }: Session): string {
  const state = `${lastSeen === undefined ? '' : 'was '}${status}${machine === here ? '' : ` on ${machine}`}`;
  return `${state}${pending ? `, ${pending} unsent` : unseen ? ', replied' : ''}`;
}

/** What an agent's card and its desk have in common. Gives the word for waking it, if that would do anything. */
function paintState(element: HTMLElement, session: Session | undefined): { state: string; invitation?: string } {
  const status = session?.status ?? 'stopped';
  const { barred } = element.dataset;
  element.dataset.status = session ? toneOf(session) : TONES.stopped;
  one('[data-do="suspend"]', element).hidden = status === 'stopped' || status === 'suspended';
  setText(one('.reason', element), session && !needsPerson(session) ? (session.reason ?? '') : '');
  // A batch agent runs only for a message.
  const mayWake = barred === undefined && (status === 'failed' || !element.closest('[data-batch]'));
  return {
    state: (status === 'stopped' ? barred : undefined) ?? capitalize(session ? describe(session) : status),
    invitation: mayWake ? INVITATIONS[status] : undefined,
  };
}

function paintCard(card: HTMLElement, session: Session | undefined): void {
  const { state, invitation } = paintState(card, session);
  const face = one<HTMLButtonElement>('.face', card);
  face.disabled = invitation === undefined;
  face.title = session?.reason ?? (invitation ? `${invitation} ${card.dataset.agent}` : '');
  setText(one('.state', card), invitation ? `${state} · ${invitation.toLowerCase()}` : state);
}

let seen: number | undefined;

function paintDesk(desk: HTMLElement, session: Session | undefined): void {
  const { state, invitation } = paintState(desk, session);
  setText(one('.state', desk), state);
  const isBusy = session !== undefined && isInTurn(session);
  one('[data-do="stop"]', desk).hidden = !isBusy;
  // It would wait for the turn's end, and then take the messages that were meant for this chat.
  for (const button of all('[data-do="new-chat"]', desk)) button.hidden = isBusy || Boolean(session?.pending);
  // Retry is in the callout.
  for (const button of all('[data-do="wake"]', desk)) button.hidden = !invitation || session?.status === 'failed';
  if (!session?.unseen || document.hidden || seen === session.since) return;
  seen = session.since;
  request('POST', `/api/sessions/${session.session_id}/seen`).catch(() => (seen = undefined));
}

function paintRunner(runner: HTMLElement, session: Session): void {
  setText(one('.muted', runner), describe(session));
}

function paintCap(figure: HTMLElement, running: Session[], sessions: Session[]): void {
  const cap = Number(figure.dataset.cap);
  const queued = sessions.filter((session) => session.status === 'queued').length;
  const warning = running.length >= cap ? ', at the cap' : running.length >= cap * 0.8 ? ', near the cap' : '';
  const text = one('.figure', figure);
  setText(text, `${running.length} of ${cap}${queued > 0 ? `, ${queued} queued` : warning}`);
  text.dataset.status = warning ? 'warning' : 'plain';
  const slots = Array.from({ length: Math.min(cap, MAX_SLOTS) }, (_, index) => {
    const slot = document.createElement('span');
    const session = running[Math.floor(index * Math.max(1, cap / MAX_SLOTS))];
    if (session) slot.dataset.status = TONES[session.status];
    return slot;
  });
  one('.slots', figure).replaceChildren(...slots);
}

function paintCounts(running: Session[]): void {
  for (const count of all('.count:not(:empty)')) count.textContent = '';
  for (const slug of new Set(running.map((session) => session.project))) {
    const count = document.querySelector(`[data-project="${slug}"] .count`);
    if (count) count.textContent = `${running.filter((session) => session.project === slug).length} running`;
  }
}
