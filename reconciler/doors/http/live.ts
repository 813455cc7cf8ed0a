/** /ws: tells open pages what changed. */
import type { Server } from 'node:http';
import { type RawData, type WebSocket, WebSocketServer } from 'ws';
import * as z from 'zod';
import { CroftError, messageOf } from '../../../schema/error.ts';
import { parseInput } from '../../../schema/issues.ts';
import type { MachineStatus } from '../../../schema/machine-status.ts';
import { keyOf, slugOf } from '../../../schema/names.ts';
import type { Session } from '../../../schema/session.ts';
import { needsYou } from '../../../schema/task-status.ts';
import { countAllFailed, listMachines, withOtherSessions, withOtherTasks } from '../../features/peers/index.ts';
import { activeKey, switchProject } from '../../features/projects/index.ts';
import type { Task } from '../../features/tasks/index.ts';
import type { Services } from '../services.ts';
import type { Guard } from './guard.ts';

const MAX_MESSAGE_BYTES = 4096;

/** A page that has stopped reading is cut off. It reconnects and catches up when it wakes. */
const MAX_UNSENT_BYTES = 4 * 1024 * 1024;

export type LiveMessage =
  | { type: 'project_changed' | 'project_switched'; project: string }
  | {
      type: 'session_list';
      project: string;
      sessions: Session[];
      tasks: Task[];
      failed: Record<string, number>;
      machine: string;
      machines: MachineStatus[];
    }
  | { type: 'clone_progress'; project: string; text: string }
  | { type: 'error'; error: string; code: string };

const incoming = z.object({ type: z.literal('switch_project'), project: z.string() });

function send(sockets: Iterable<WebSocket>, message: LiveMessage): void {
  const text = JSON.stringify(message);
  for (const socket of sockets) {
    if (socket.bufferedAmount > MAX_UNSENT_BYTES) socket.terminate();
    else socket.send(text);
  }
}

/** Returns the function that stops it. */
export function serveLive(
  { croft, sessions: states, tasks: board }: Services,
  server: Server,
  guard: Guard,
): () => void {
  const hub = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });

  const sendSessions = async (sockets: Set<WebSocket>): Promise<void> => {
    if (sockets.size === 0) return;
    try {
      const key = activeKey(croft);
      const project = slugOf(key);
      const [roster, started, open] = await Promise.all([states.list(key), states.started(), board.open()]);
      const sessions = withOtherSessions(croft, [
        ...roster,
        ...started.filter((session) => session.project !== project),
      ]);
      send(sockets, {
        type: 'session_list',
        project,
        sessions,
        tasks: withOtherTasks(croft, open).filter(needsYou),
        failed: countAllFailed(croft),
        machine: croft.machine,
        machines: listMachines(croft),
      });
    } catch (error) {
      croft.log(`could not list sessions: ${messageOf(error)}`);
    }
  };

  const receive = async (socket: WebSocket, data: RawData): Promise<void> => {
    try {
      const { project } = parseInput(incoming, JSON.parse((data as Buffer).toString()));
      await switchProject(croft, keyOf(project));
    } catch (error) {
      send([socket], {
        type: 'error',
        error: messageOf(error),
        code: error instanceof CroftError ? error.code : 'invalid',
      });
    }
  };

  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    const refuse = (status: string): void =>
      void socket.end(`HTTP/1.1 ${status}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`);
    if (guard.refusal(request) !== undefined) return refuse('403 Forbidden');
    if (!guard.isLoggedIn(request)) return refuse('401 Unauthorized');
    if (request.url?.split('?')[0] !== '/ws') return refuse('404 Not Found');
    hub.handleUpgrade(request, socket, head, (client) => {
      client.on('error', () => client.terminate()).on('message', (data) => void receive(client, data));
      void sendSessions(new Set([client]));
    });
  });

  croft.events
    .on('project', (key) => send(hub.clients, { type: 'project_changed', project: slugOf(key) }))
    .on('sessions', () => void sendSessions(hub.clients))
    .on('tasks', (key) => {
      send(hub.clients, { type: 'project_changed', project: slugOf(key) });
      void sendSessions(hub.clients);
    })
    .on('peers', (keys) => {
      for (const key of keys) send(hub.clients, { type: 'project_changed', project: slugOf(key) });
      void sendSessions(hub.clients);
    })
    .on('cloneProgress', (key, text) => send(hub.clients, { type: 'clone_progress', project: slugOf(key), text }))
    .on('active', (key) => {
      send(hub.clients, { type: 'project_switched', project: slugOf(key) });
      void sendSessions(hub.clients);
    });

  return () => {
    for (const client of hub.clients) client.terminate();
    hub.close();
  };
}
