import type { Croft } from '../croft.ts';
import { agentControllers } from '../features/agents/index.ts';
import { backupControllers, successionControllers } from '../features/backup/index.ts';
import { commitControllers } from '../features/commits/index.ts';
import { forgetControllers } from '../features/forget/index.ts';
import { limitControllers } from '../features/limits/index.ts';
import { moveControllers } from '../features/moves/index.ts';
import { notesControllers } from '../features/notes/index.ts';
import { peerControllers } from '../features/peers/index.ts';
import { permissionControllers } from '../features/secrets/index.ts';
import { taskControllers, taskEditControllers } from '../features/tasks/index.ts';
import { trashControllers } from '../features/trash/index.ts';
import { triggerControllers } from '../features/triggers/index.ts';
import { checkoutControllers } from '../features/worktrees/index.ts';
import { type Controllers, joinControllers } from '../loop/controller.ts';
import { planAll, reconcileOnce } from '../loop/once.ts';
import { KEEPERS } from './keepers.ts';
import { pageControllers } from './pages/controllers.ts';
import { buildServices, type Services } from './services.ts';

/** Everything that `croft reconcile` converges: it starts no agent and runs no model. A project meets them in this order. */
function fileControllers(services: Services): Controllers {
  return joinControllers(
    permissionControllers,
    moveControllers(KEEPERS),
    successionControllers(KEEPERS),
    commitControllers,
    checkoutControllers,
    forgetControllers(KEEPERS),
    backupControllers,
    trashControllers,
    pageControllers(services),
  );
}

export function allControllers(services: Services): Controllers {
  return joinControllers(
    fileControllers(services),
    limitControllers,
    agentControllers(services.sessions),
    taskControllers(services.engine, services.tasks),
    taskEditControllers(),
    notesControllers,
    triggerControllers,
    peerControllers(),
  );
}

export function planEverything(croft: Croft): ReturnType<typeof planAll> {
  return planAll(croft, allControllers(buildServices(croft)));
}

export function reconcileFiles(croft: Croft): Promise<void> {
  return reconcileOnce(croft, fileControllers(buildServices(croft)));
}
