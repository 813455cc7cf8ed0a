import { existsSync } from 'node:fs';
import PQueue from 'p-queue';
import type { Problem } from '../../schema/problem.ts';
import type { Croft } from '../croft.ts';
import { LANES, type Pass, type Plan, type Step } from './controller.ts';
import { Exits } from './exits.ts';
import { type Failure, failureProblem, retryDelay } from './failures.ts';

/** A controller that still has steps after this many plans in a row is going round in circles, and is made to rest. */
const MAX_ROUNDS = 8;
const REST_MS = 250;
const LEAST_RECHECK_MS = 20;
const SURVEY = 'survey';

/** One controller's work for one project, or a root controller's for all. */
export interface Job {
  name: string;
  key: string;
  survey: (pass: Pass) => Promise<Plan>;
  /** Asks for another pass after so many milliseconds. */
  again: (delayMs: number) => void;
}

export interface Outcome {
  problems: Problem[];
  /** Whether any step ran. */
  acted: boolean;
}

export interface Pace extends Pick<Pass, 'isLast'> {
  settleMs: number;
}

/** What is remembered of a job from one plan to the next. */
interface Progress {
  /** By step. */
  failures: Map<string, Failure>;
  /** By subject. */
  underWay: Map<string, Step[]>;
  /** By subject: how many plans in a row have had steps for it. */
  rounds: Map<string, number>;
}

const subjectOf = ({ subject, kind }: Step): string => subject ?? kind;
const subjectsOf = (step: Step): string[] => [subjectOf(step), ...(step.also ?? [])];
const idOf = (step: Step): string => `${step.kind} ${subjectOf(step)}`;

/** Any project may be waiting, so a large root looks less often. */
const waitingDelay = ({ timings, tree }: Croft): number => Math.max(timings.pollMs, tree.all().length * 30);

/** Plans and runs steps until none is left, keeping each failure to its own step. */
export class Runner {
  readonly #croft: Croft;
  readonly #pace: Pace;
  readonly #lanes = new Map(Object.entries(LANES).map(([lane, concurrency]) => [lane, new PQueue({ concurrency })]));
  readonly #progress = new Map<string, Progress>();
  readonly #exits: Exits;

  constructor(croft: Croft, pace: Pace) {
    this.#croft = croft;
    this.#pace = pace;
    this.#exits = new Exits(croft.timings.pollMs);
  }

  get busy(): boolean {
    return [...this.#lanes.values()].some(({ size, pending }) => size + pending > 0);
  }

  async converge(job: Job): Promise<Outcome> {
    const name = `${job.name}/${job.key}`;
    const progress = this.#progress.get(name) ?? { failures: new Map(), underWay: new Map(), rounds: new Map() };
    this.#progress.set(name, progress);
    let acted = false;
    let plan: Plan | undefined;
    for (let round = 1; (plan = await this.#survey(job, progress)); round++) {
      if (!(await this.#apply(job, progress, plan.steps))) break;
      acted = true;
      if (round < MAX_ROUNDS) continue;
      job.again(REST_MS);
      break;
    }
    if (plan?.recheckAt !== undefined) job.again(Math.max(plan.recheckAt - this.#croft.now(), LEAST_RECHECK_MS));
    if (plan?.isWaiting) job.again(waitingDelay(this.#croft));
    this.#exits.watch(name, plan?.pids ?? [], () => job.again(0));
    const failures = [...progress.failures.values()].map(({ problem }) => problem);
    // Thousands of projects have nothing to remember.
    if (failures.length + progress.underWay.size === 0) this.#progress.delete(name);
    return { acted, problems: [...(plan?.problems ?? []), ...failures] };
  }

  /** Lets a job's failed steps run at once, because the person has changed something. */
  retryNow(name: string, key: string): void {
    for (const failure of this.#progress.get(`${name}/${key}`)?.failures.values() ?? []) failure.retryAt = 0;
  }

  /** A subject that was being worked on was observed half done, so its steps are left to the plan that follows that work. */
  async #survey(job: Job, progress: Progress): Promise<Plan | undefined> {
    const underWay = new Map(progress.underWay);
    try {
      const plan = await job.survey({ isLast: this.#pace.isLast, underWay });
      const wanted = [...plan.steps, ...underWay.values()].flat();
      const ids = new Set(wanted.map(idOf));
      const subjects = new Set(wanted.map(subjectOf));
      for (const id of progress.failures.keys()) if (!ids.has(id)) progress.failures.delete(id);
      for (const subject of progress.rounds.keys()) if (!subjects.has(subject)) progress.rounds.delete(subject);
      const busy = new Set([...underWay.values()].flat().flatMap(subjectsOf));
      return { ...plan, steps: plan.steps.filter((step) => !subjectsOf(step).some((subject) => busy.has(subject))) };
    } catch (error) {
      this.#noteFailure(job, progress, SURVEY, { description: `check ${job.name}` }, error);
      return undefined;
    }
  }

  /** Says whether a step ran to its end, so that the plan is out of date. */
  async #apply(job: Job, progress: Progress, steps: Step[]): Promise<boolean> {
    let ran = false;
    const aside = new Map<string, Step[]>();
    for (const step of steps) {
      const wait = this.#waitBefore(progress, step);
      if (wait > 0) job.again(wait);
      else if (step.lane) aside.set(subjectOf(step), [...(aside.get(subjectOf(step)) ?? []), step]);
      else if (await this.#run(job, progress, step)) ran = true;
    }
    for (const [subject, own] of aside) this.#runAside(job, progress, subject, own);
    return ran;
  }

  #waitBefore({ failures }: Progress, step: Step): number {
    const retryAt = failures.get(idOf(step))?.retryAt ?? 0;
    const changes = [
      step.debounceFrom,
      step.debounceProject === undefined ? undefined : this.#croft.tree.changedAt(step.debounceProject),
    ];
    const age = Math.min(...changes.map((at = -Infinity) => Math.abs(Date.now() - at)));
    return Math.max(retryAt - Date.now(), this.#pace.settleMs - age);
  }

  #runAside(job: Job, progress: Progress, subject: string, steps: Step[]): void {
    const round = (progress.rounds.get(subject) ?? 0) + 1;
    progress.rounds.set(subject, round);
    progress.underWay.set(subject, steps);
    void this.#lanes.get(steps[0]?.lane ?? '')?.add(async () => {
      for (const step of steps) await this.#run(job, progress, step);
      progress.underWay.delete(subject);
      job.again(round % MAX_ROUNDS === 0 ? REST_MS : 0);
    });
  }

  async #run(job: Job, progress: Progress, step: Step): Promise<boolean> {
    const { stopping, stateDir, log } = this.#croft;
    // A step on a root that was moved away would make its folders anew.
    if (stopping.aborted || !existsSync(stateDir)) return false;
    try {
      if (!step.quiet) log(step.description);
      await step.run(this.#croft);
      progress.failures.delete(idOf(step));
      return true;
    } catch (error) {
      if (!stopping.aborted) this.#noteFailure(job, progress, idOf(step), step, error);
      return false;
    }
  }

  #noteFailure(
    job: Job,
    { failures }: Progress,
    id: string,
    step: Pick<Step, 'key' | 'description'>,
    error: unknown,
  ): void {
    const before = failures.get(id);
    const attempts = (before?.attempts ?? 0) + 1;
    const delay = retryDelay(attempts, this.#croft.timings.retryMs);
    const problem = failureProblem(step.key ?? job.key, step.description, error);
    failures.set(id, { attempts, retryAt: Date.now() + delay, problem });
    if (problem.message !== before?.problem.message) this.#croft.log(problem.message);
    job.again(delay);
  }

  async idle(): Promise<void> {
    await Promise.all([...this.#lanes.values()].map((lane) => lane.onIdle()));
  }

  async close(): Promise<void> {
    this.#exits.close();
    await this.idle();
  }
}
