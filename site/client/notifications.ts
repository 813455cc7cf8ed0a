/** Raises a browser notification for whatever comes to need the person while they are looking elsewhere. */
import { agentPath, requestPath } from '../../schema/addresses.ts';
import { needsPerson, type Session } from '../../schema/session.ts';
import { all } from './dom.ts';
import { noticeOfTask } from './needs.ts';
import { onMessage, type Snapshot } from './socket.ts';
import { onActions } from './work.ts';

interface News {
  /** The same in every tab, so that one notification stands for all. */
  tag: string;
  title: string;
  body: string;
  href: string;
}

function newsOfSession({ session_id, project, voice, address, status, reason, requests }: Session): News[] {
  const title = `${address ?? `${project}/${voice}`} ${status === 'failed' ? 'failed' : 'is waiting'}`;
  if (requests) return requests.map(({ id, gist }) => ({ tag: id, title, body: gist, href: requestPath(id) }));
  return [{ tag: `${session_id} ${status}`, title, body: reason ?? '', href: agentPath(project, voice) }];
}

function newsOf({ sessions, tasks }: Snapshot): News[] {
  const ofTasks = tasks.map(noticeOfTask).map(({ name, state, text, href }) => ({
    tag: href + state,
    title: `${name} ${state.replace(':', '')}`,
    body: text,
    href,
  }));
  return [...sessions.filter(needsPerson).flatMap(newsOfSession), ...ofTasks];
}

/** A phone raises notifications only through a service worker. */
async function startWorker(): Promise<ServiceWorkerRegistration> {
  const registration = await navigator.serviceWorker.register('/assets/worker.js');
  const worker = registration.installing ?? registration.waiting;
  while (!registration.active && worker?.state !== 'redundant')
    await new Promise((changed) => worker?.addEventListener('statechange', changed, { once: true }));
  return registration;
}

export function enableNotifications(): void {
  // Browsers have neither over plain HTTP from another machine.
  if (!('Notification' in window && 'serviceWorker' in navigator)) return;
  let worker: Promise<ServiceWorkerRegistration> | undefined;
  let known: string[] | undefined;

  const tell = async (fresh: News[], open: string[]): Promise<void> => {
    const registration = await (worker ??= startWorker());
    for (const { tag, title, body, href } of fresh)
      await registration.showNotification(title, { tag, body, data: href, icon: '/assets/icon-512.png' });
    for (const shown of await registration.getNotifications()) if (!open.includes(shown.tag)) shown.close();
  };
  onMessage('session_list', (snapshot) => {
    const news = newsOf(snapshot);
    const fresh = news.filter(({ tag }) => known?.includes(tag) === false && !document.hasFocus());
    known = news.map(({ tag }) => tag);
    if (Notification.permission === 'granted') tell(fresh, known).catch(() => (worker = undefined));
  });

  const offer = (): void => all('#notify').forEach((button) => (button.hidden = Notification.permission !== 'default'));
  offer();
  onActions({ 'allow-notifications': () => Notification.requestPermission().then(offer) });
}
