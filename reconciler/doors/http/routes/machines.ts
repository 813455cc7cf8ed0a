import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { stream } from 'hono/streaming';
import { listMachines, type Look, takeLook } from '../../../features/peers/index.ts';
import type { Api } from '../api.ts';

/** Gathers a burst of changes into one look. */
const GATHER_MS = 100;

export function machineRoutes({ croft, sessions, tasks, app }: Api): void {
  const look = (): Promise<Look> =>
    takeLook(
      croft,
      sessions,
      tasks,
      listMachines(croft).flatMap(({ name, state }) => (state === 'up' ? name : [])),
    );

  app.get('/api/machines', (c) => c.json({ machine: croft.machine, machines: listMachines(croft) }));

  app.get('/api/machine', async (c) => {
    if (c.req.query('follow') !== '1') return c.json(await look());
    return stream(c, async (lines) => {
      const changed = new EventTarget();
      let isStale = true;
      let sent = '';
      let sentAt = 0;
      const wake = (): void => {
        isStale = true;
        changed.dispatchEvent(new Event('change'));
      };
      const events = ['sessions', 'tasks', 'upstream'] as const;
      for (const event of events) croft.events.on(event, wake);
      const heartbeat = setInterval(wake, croft.timings.heartbeatMs / 2);
      lines.onAbort(wake);
      try {
        while (!lines.aborted && !croft.stopping.aborted) {
          isStale = false;
          const line = JSON.stringify(await look());
          if (line !== sent || performance.now() - sentAt > croft.timings.heartbeatMs / 2) {
            sent = line;
            sentAt = performance.now();
            await lines.writeln(line);
          }
          if (!isStale) await once(changed, 'change');
          await sleep(GATHER_MS);
        }
      } finally {
        clearInterval(heartbeat);
        for (const event of events) croft.events.off(event, wake);
      }
    });
  });
}
