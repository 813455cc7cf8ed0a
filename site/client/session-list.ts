import { agentPath } from '../../schema/addresses.ts';
import type { Session } from '../../schema/session.ts';
import { toneOf } from '../lib/sessions.ts';
import { all, fromTemplate, one, setText } from './dom.ts';

/** Keeps the element of each session that is still listed, so that focus, scroll and typed words survive. */
export function paintSessions(
  list: HTMLElement,
  template: string,
  sessions: Session[],
  paint: (element: HTMLElement, session: Session) => void,
): void {
  const old = new Map(
    all(':scope > *', list).map((element) => [`${element.dataset.session} ${element.dataset.machine}`, element]),
  );
  for (const session of sessions) {
    const { session_id, project, voice, address, machine = '' } = session;
    const element = old.get(`${session_id} ${machine}`) ?? list.appendChild(fromTemplate(template));
    old.delete(`${session_id} ${machine}`);
    Object.assign(element.dataset, { session: session_id, project, agent: voice, machine, status: toneOf(session) });
    const name = one<HTMLAnchorElement>('.title', element);
    name.href = agentPath(project, voice);
    setText(name, address ?? `${project}/${voice}`);
    paint(element, session);
  }
  for (const gone of old.values()) gone.remove();
  list.hidden = sessions.length === 0;
}
