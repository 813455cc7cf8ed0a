import { statusDir } from '../../claude/status.ts';
import { projectController, rootController, type Controllers } from '../controller.ts';
import { checkAgents } from './checks.ts';
import { claudeOf } from './claude.ts';
import { observeFleet } from './observe.ts';
import { planFleet } from './plan.ts';
import { publishSessions } from './sessions.ts';

const checks = projectController({
  name: 'agents',
  observe: checkAgents,
  plan: (_project, problems) => ({ steps: [], problems }),
});

/** One controller for all projects, because the cap is shared and one tmux call shows every agent. */
const fleet = rootController({
  name: 'agents',
  async observe(croft) {
    const observed = await observeFleet(croft);
    publishSessions(croft, observed);
    return observed;
  },
  plan: planFleet,
  watch: (croft) => [statusDir(claudeOf(croft))],
});

export const agentControllers: Controllers = { project: [checks], root: [fleet] };
