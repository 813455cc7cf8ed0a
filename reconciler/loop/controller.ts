import type { Problem } from '../../schema/problem.ts';
import type { Project } from '../../schema/project.ts';
import type { Timings } from '../../schema/timings.ts';
import type { Croft } from '../croft.ts';

/** The side queues for work that must not hold up a pass, and how many subjects each works on at once. */
export const LANES = {
  clone: 3,
  model: 2,
  git: 1,
  pages: 1,
  probes: 1,
  rehearsal: 1,
  agents: Infinity,
  tasks: Infinity,
  peers: Infinity,
} as const;

export interface Step {
  /** A word for what it does, for code and tests, which never match on its description. */
  kind: string;
  /** What it acts on, where a plan can have several steps of one kind. */
  subject?: string;
  /** More subjects that it acts on. While it is in a side queue, their own steps wait, and it waits for theirs. */
  also?: string[];
  /** What it does and why, starting with a verb. `croft plan` prints it, and a failure quotes it. */
  description: string;
  run: (croft: Croft) => unknown;
  /** Runs in this side queue, after its subject's earlier steps. The controller plans again when they have ended. */
  lane?: keyof typeof LANES;
  /** Waits until this project's project.yaml and croft.yaml have been still for a moment: a save may be half an edit. */
  debounceProject?: string;
  /** Likewise for another file, which was last changed at this time. */
  debounceFrom?: number;
  /** The project on which a root controller's failure is shown. The root by default. */
  key?: string;
  /** Routine, so it is not logged. */
  quiet?: boolean;
  /** It changes nothing but Croft's own notes of what it has seen, so `croft plan` leaves it out. */
  isBookkeeping?: boolean;
}

export interface Plan {
  steps: Step[];
  /** Shown until a plan no longer has them. A root controller's go to the project that their `file` is in. */
  problems?: Problem[];
  /** When to plan again, even if nothing changes. */
  recheckAt?: number;
  /** It waits for something whose end makes no event, such as a rebase. The loop chooses how often to look. */
  isWaiting?: boolean;
  /** Plan again when one of these processes ends. */
  pids?: number[];
}

export function joinPlans(one: Plan, other: Plan): Plan {
  const recheckAt = Math.min(one.recheckAt ?? Infinity, other.recheckAt ?? Infinity);
  return {
    steps: [...one.steps, ...other.steps],
    problems: [...(one.problems ?? []), ...(other.problems ?? [])],
    recheckAt: Number.isFinite(recheckAt) ? recheckAt : undefined,
    isWaiting: one.isWaiting || other.isWaiting,
  };
}

/** What the loop tells a controller about the pass that it is in. */
export interface Pass {
  /** No pass will follow, as in `croft reconcile`, so nothing should be put off in order to gather more. */
  isLast: boolean;
  /** By subject, the controller's steps that were in a side queue when it began to observe. */
  underWay: ReadonlyMap<string, Step[]>;
}

/** Converges one thing for one project. */
export interface ProjectController {
  name: string;
  survey: (croft: Croft, project: Project, pass: Pass) => Promise<Plan>;
}

/** Converges something that all projects share. */
export interface RootController {
  name: string;
  survey: (croft: Croft, pass: Pass) => Promise<Plan>;
  /** Directories outside the tree in which any change calls for another look. They need not exist yet. */
  watch?: (croft: Croft) => string[];
  /** Each look starts a process, so files that merely change in a project are let gather first. */
  isCostly?: boolean;
}

export interface Controllers {
  project: ProjectController[];
  root: RootController[];
}

export function joinControllers(...sets: Controllers[]): Controllers {
  return { project: sets.flatMap(({ project }) => project), root: sets.flatMap(({ root }) => root) };
}

/** `observe` reads and never writes; `plan` is pure. */
export function projectController<Observed>(parts: {
  name: string;
  observe: (croft: Croft, project: Project, pass: Pass) => Observed | Promise<Observed>;
  plan: (project: Project, observed: Observed, now: number, timings: Timings) => Plan;
}): ProjectController {
  return {
    name: parts.name,
    survey: async (croft, project, pass) =>
      parts.plan(project, await parts.observe(croft, project, pass), croft.now(), croft.timings),
  };
}

export function rootController<Observed>(parts: {
  name: string;
  observe: (croft: Croft, pass: Pass) => Observed | Promise<Observed>;
  plan: (observed: Observed, now: number, timings: Timings) => Plan;
  watch?: RootController['watch'];
  isCostly?: boolean;
}): RootController {
  return {
    name: parts.name,
    watch: parts.watch,
    isCostly: parts.isCostly,
    survey: async (croft, pass) => parts.plan(await parts.observe(croft, pass), croft.now(), croft.timings),
  };
}
