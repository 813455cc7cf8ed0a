import type { Task } from '../../reconciler/features/tasks/index.ts';
import type { MachineStatus } from '../../schema/machine-status.ts';
import type { Session } from '../../schema/session.ts';
import { one } from './dom.ts';

export interface Snapshot {
  sessions: Session[];
  /** Those that need a person. */
  tasks: Task[];
  /** How many messages have failed, by agent id. */
  failed: Record<string, number>;
  /** This machine's name, and how the others stand. */
  machine: string;
  machines: MachineStatus[];
}

interface Messages {
  /** Not from the server: the link is up, and whatever happened before now was missed. */
  open: object;
  project_changed: { project: string };
  /** Sent on connecting and after a switch too. `project` is the active one. */
  session_list: Snapshot & { project: string };
  clone_progress: { project: string; text: string };
}

const bus = new EventTarget();

export function onMessage<Type extends keyof Messages>(type: Type, handle: (message: Messages[Type]) => void): void {
  bus.addEventListener(type, (event) => handle((event as CustomEvent<Messages[Type]>).detail));
}

export function connect(failures = 0): void {
  const socket = new WebSocket(`${location.origin.replace('http', 'ws')}/ws`);
  socket.addEventListener('open', () => {
    failures = 0;
    showLink('up');
    bus.dispatchEvent(new CustomEvent('open'));
  });
  socket.addEventListener('message', ({ data }) => {
    const detail = JSON.parse(String(data)) as { type: string };
    bus.dispatchEvent(new CustomEvent(detail.type, { detail }));
  });
  socket.addEventListener('close', () => {
    showLink('down');
    if (failures > 0) void checkLogin();
    setTimeout(() => connect(failures + 1), Math.min(3000, 250 * 2 ** failures));
  });
}

/** A socket is not told why it was refused. */
async function checkLogin(): Promise<void> {
  const response = await fetch(location.href, { redirect: 'manual' }).catch(() => undefined);
  if (response?.type === 'opaqueredirect') location.reload();
}

function showLink(state: 'up' | 'down'): void {
  document.documentElement.dataset.link = state;
  one('#offline').hidden = state === 'up';
}
