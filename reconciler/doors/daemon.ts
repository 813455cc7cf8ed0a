/** `croft up`: the loop and the server in one process. */
import { rememberMachine } from '../adapters/state/machine.ts';
import { takeOwnership } from '../adapters/state/owner.ts';
import { clearScratch } from '../adapters/state/scratch.ts';
import type { Croft } from '../croft.ts';
import type { Engine } from '../features/engines/index.ts';
import { activeKey } from '../features/projects/index.ts';
import { Loop } from '../loop/loop.ts';
import { allControllers } from './controllers.ts';
import { type Address, listen, type Listening } from './http/listen.ts';
import { buildServices } from './services.ts';

export interface Daemon {
  url: string;
  /** Leaves the agents running. */
  stop: () => Promise<void>;
}

/** Announces a switch that another process made. */
function followActiveProject(croft: Croft): void {
  let active = activeKey(croft);
  croft.events.on('active', (key) => (active = key));
  croft.events.on('project', () => {
    const key = activeKey(croft);
    if (key !== active) croft.events.emit('active', key);
  });
}

/** `onLost` is called if it loses its lock, as when the root is moved. `engine` runs tasks in place of Claude Code. */
export async function startDaemon(
  opened: Croft,
  address: Address,
  onLost: () => void,
  engine?: Engine,
): Promise<Daemon> {
  const ownership = await takeOwnership(opened.stateDir, opened.root, onLost);
  const shutdown = new AbortController();
  const croft: Croft = { ...opened, stopping: shutdown.signal, nudge: (key) => loop.nudge(key) };
  croft.faults.reset();
  const services = buildServices(croft, engine);
  const loop = new Loop(croft, allControllers(services));
  followActiveProject(croft);
  let server: Listening | undefined;
  const stop = async (): Promise<void> => {
    shutdown.abort();
    await server?.close();
    await loop.stop();
    await croft.tree.remember().catch(() => {});
    await ownership.release();
  };
  try {
    server = await listen(services, address);
    await Promise.all([
      rememberMachine(croft.stateDir, croft.machine),
      ownership.announce({ url: server.url, publicUrl: server.publicUrl }),
    ]);
    void clearScratch(croft.stateDir);
    loop.start();
    return { url: server.url, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
