import { messageOf } from '../../schema/error.ts';
import { ROOT_KEY, slugOf } from '../../schema/names.ts';
import type { Problem } from '../../schema/problem.ts';
import type { Project } from '../../schema/project.ts';
import type { Croft } from '../croft.ts';
import type { Controllers, RootController } from './controller.ts';
import { KeyQueue } from './key-queue.ts';
import { type Pace, Runner } from './runner.ts';

const RESCAN_PRIORITY = 0;

/** Gathers a burst of project passes into one pass of each root controller. */
const ROOT_DELAY_MS = 10;

/** A project controller and a root controller may share a name. */
const rootSource = (name: string): string => `${name} of all projects`;

/** Level-triggered passes: a key says only "look again", and each pass rereads the disk. */
export class Passes {
  readonly #croft: Croft;
  readonly #controllers: Controllers;
  readonly #runner: Runner;
  readonly #projects = new KeyQueue(4, (key) => this.#logging(slugOf(key), this.#passProject(key)));
  readonly #roots = new KeyQueue(Infinity, (name) => this.#logging(name, this.#passRoot(name)));
  readonly #saves = new KeyQueue(1, () => this.#saveFaults());
  /** Each project as it was at its last pass. */
  readonly #seen = new Map<string, Project>();
  readonly #touched = new Set<string>();
  readonly #nudged = new Set<string>();
  #savedFaults = -1;
  #settings: unknown;

  constructor(croft: Croft, controllers: Controllers, pace: Pace) {
    this.#croft = croft;
    this.#controllers = controllers;
    this.#runner = new Runner(croft, pace);
    this.#settings = croft.tree.settings;
    for (const project of croft.tree.all()) this.#seen.set(project.key, project);
  }

  /** Somebody wants something of a project, and is waiting. */
  nudge(key: string): void {
    this.touch(key);
    this.#nudged.add(key);
  }

  /** Something happened in a project. */
  touch(key: string): void {
    this.#touched.add(key);
    this.#projects.add(key);
  }

  lookAtRoot(only?: RootController): void {
    for (const { name } of only ? [only] : this.#controllers.root) this.#roots.addAfter(name, only ? 0 : ROOT_DELAY_MS);
  }

  /** Looks at everything, behind any pass that an event asks for. `share` picks the projects, where not all are due. */
  rescan(share = (keys: string[]): string[] => keys): void {
    for (const key of share([...new Set([...this.#croft.tree.candidates(), ...this.#seen.keys()])]))
      this.#projects.add(key, RESCAN_PRIORITY);
    for (const { name } of this.#controllers.root) this.#roots.add(name);
  }

  /** Controllers' failures are shown as problems. Anything else that fails in a pass must not end the process. */
  #logging(what: string, pass: Promise<void>): Promise<void> {
    return pass.catch((error: unknown) => this.#croft.log(`could not look at ${what}: ${messageOf(error)}`));
  }

  async #passProject(key: string): Promise<void> {
    const { tree, events, faults } = this.#croft;
    const touched = this.#touched.delete(key);
    const nudged = this.#nudged.delete(key);
    if (key === ROOT_KEY) this.#readSettings();
    const revision = tree.revision;
    const project = tree.read(key);
    const edited = project !== this.#seen.get(key);
    if (project) this.#seen.set(key, project);
    else if (this.#seen.delete(key)) faults.forget(key);

    if (edited || (touched && project)) events.emit('project', key);
    // A stray folder's problem is shown on the root.
    if (!project && tree.revision !== revision) events.emit('project', ROOT_KEY);
    // Whoever is waiting mostly wants an agent, and that need not wait for the project's own controllers.
    if (nudged && !edited) for (const { name } of this.#controllers.root) this.#roots.add(name);
    const acted = project !== undefined && (await this.#converge(project, edited));
    if (edited) for (const { name } of this.#controllers.root) this.#runner.retryNow(rootSource(name), ROOT_KEY);
    if (edited || (nudged && acted)) this.lookAtRoot();
    else if (acted || (touched && !nudged))
      for (const { name, isCostly } of this.#controllers.root)
        this.#roots.addAfter(name, isCostly ? this.#croft.timings.gatherMs : ROOT_DELAY_MS);
    if (faults.revision !== this.#savedFaults) this.#saves.add('');
  }

  /** Every project inherits from croft.yaml, so a change to it concerns all. */
  #readSettings(): void {
    this.#croft.tree.readSettings();
    if (this.#settings === this.#croft.tree.settings) return;
    this.#settings = this.#croft.tree.settings;
    this.#croft.tree.scan();
    this.rescan();
  }

  async #converge(project: Project, edited: boolean): Promise<boolean> {
    const { key } = project;
    const again = (delayMs: number): void =>
      delayMs > 0 ? this.#projects.addAfter(key, delayMs) : this.#projects.add(key);
    let acted = false;
    for (const { name, survey } of this.#controllers.project) {
      if (edited) this.#runner.retryNow(name, key);
      const outcome = await this.#runner.converge({
        name,
        key,
        again,
        survey: async (pass) => {
          const current = this.#croft.tree.get(key);
          return current ? survey(this.#croft, current, pass) : { steps: [] };
        },
      });
      acted ||= outcome.acted;
      this.#show(key, name, outcome.problems);
    }
    return acted;
  }

  async #passRoot(name: string): Promise<void> {
    const { survey } = this.#controllers.root.find((controller) => controller.name === name) as RootController;
    const again = (delayMs: number): void =>
      delayMs > 0 ? this.#roots.addAfter(name, delayMs) : this.#roots.add(name);
    const source = rootSource(name);
    const { problems } = await this.#runner.converge({
      name: source,
      key: ROOT_KEY,
      again,
      survey: (pass) => survey(this.#croft, pass),
    });
    const byKey = new Map<string, Problem[]>(this.#croft.faults.keys().map((key) => [key, []]));
    for (const problem of problems) {
      const [folder = ''] = problem.file.split('/');
      const key = this.#seen.has(folder) ? folder : ROOT_KEY;
      byKey.set(key, [...(byKey.get(key) ?? []), problem]);
    }
    for (const [key, shown] of byKey) this.#show(key, source, shown);
  }

  /** Shows what a source reports for a project, in place of what it reported before. */
  #show(key: string, source: string, problems: Problem[]): void {
    if (!this.#croft.faults.set(key, source, problems)) return;
    this.#croft.events.emit('project', key);
    this.#saves.add('');
  }

  showOnRoot(source: string, problems: Problem[]): void {
    this.#show(ROOT_KEY, source, problems);
  }

  async #saveFaults(): Promise<void> {
    const { faults, log } = this.#croft;
    const revision = faults.revision;
    try {
      await faults.save();
      this.#savedFaults = revision;
    } catch (error) {
      log(`could not save the list of problems: ${messageOf(error)}`);
    }
  }

  /** Waits until every project that is due a pass has had one. */
  async caughtUp(): Promise<void> {
    await this.#projects.idle();
  }

  /** Waits until no pass or slow step is waiting or running. Passes that are due later do not count. */
  async idle(): Promise<void> {
    const parts = [this.#projects, this.#roots, this.#runner, this.#saves];
    while (parts.some(({ busy }) => busy)) await Promise.all(parts.map((part) => part.idle()));
  }

  async close(): Promise<void> {
    await Promise.all([this.#projects.close(), this.#roots.close()]);
    await this.#runner.close();
    await this.#saves.close();
  }
}
