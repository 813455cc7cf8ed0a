import type { Croft } from '../croft.ts';
import { Sessions } from '../features/agents/index.ts';
import { type CheckoutLooks, rememberLooks } from '../features/backup/index.ts';
import { tmuxEngine, type Engine } from '../features/engines/index.ts';
import { TaskBoard } from '../features/tasks/index.ts';
import { type Board, watchBoard } from './pages/board.ts';
import { PageStore } from './pages/store.ts';

/** What the reconciler keeps in memory, for its controllers to fill and its doors to read. A command builds its own. */
export interface Services {
  croft: Croft;
  sessions: Sessions;
  engine: Engine;
  tasks: TaskBoard;
  looks: CheckoutLooks;
  board: () => Board;
  pages: PageStore;
}

export function buildServices(croft: Croft, given?: Engine): Services {
  const sessions = new Sessions(croft);
  const engine = given ?? tmuxEngine(croft, sessions);
  return {
    croft,
    sessions,
    engine,
    tasks: new TaskBoard(croft, engine),
    looks: rememberLooks(),
    board: watchBoard(croft),
    pages: new PageStore(croft.stateDir),
  };
}
