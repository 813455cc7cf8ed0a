/** The loop's work without the loop: `croft plan` and `croft reconcile`. */
import { ROOT_KEY } from '../../schema/names.ts';
import type { Problem } from '../../schema/problem.ts';
import { takeOwnership } from '../adapters/state/owner.ts';
import type { Croft } from '../croft.ts';
import type { Controllers, Pass, Plan } from './controller.ts';
import { failureProblem } from './failures.ts';
import { Passes } from './passes.ts';

export interface PlannedStep {
  controller: string;
  key: string;
  kind: string;
  description: string;
}

/** What a pass would do now. It writes nothing. */
export async function planAll(
  croft: Croft,
  controllers: Controllers,
): Promise<{ steps: PlannedStep[]; problems: Problem[] }> {
  const pass: Pass = { isLast: true, underWay: new Map() };
  const steps: PlannedStep[] = [];
  const problems: Problem[] = [];
  const collect = async (controller: string, key: string, survey: Promise<Plan>): Promise<void> => {
    try {
      const plan = await survey;
      steps.push(
        ...plan.steps
          .filter(({ isBookkeeping }) => !isBookkeeping)
          .map((step) => ({
            controller,
            key: step.key ?? key,
            kind: step.kind,
            description: step.description,
          })),
      );
      problems.push(...(plan.problems ?? []));
    } catch (error) {
      problems.push(failureProblem(key, `check ${controller}`, error));
    }
  };
  for (const project of croft.tree.all()) {
    for (const { name, survey } of controllers.project) await collect(name, project.key, survey(croft, project, pass));
  }
  for (const { name, survey } of controllers.root) await collect(name, ROOT_KEY, survey(croft, pass));
  return { steps, problems };
}

/** Runs the controllers over every project until nothing is left to do now. */
export async function reconcileOnce(croft: Croft, controllers: Controllers): Promise<void> {
  const ownership = await takeOwnership(croft.stateDir, croft.root, () => {});
  croft.faults.reset();
  const passes = new Passes(croft, controllers, { settleMs: 0, isLast: true });
  try {
    // Twice: what a root controller does can give project controllers work, and the other way round.
    for (let round = 0; round < 2; round++) {
      passes.rescan();
      await passes.idle();
    }
  } finally {
    await passes.close();
    await ownership.release();
  }
}
