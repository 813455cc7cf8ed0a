import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { FSWatcher } from 'chokidar';
import { hasCode, messageOf } from '../../schema/error.ts';
import { keyOf, ROOT_KEY } from '../../schema/names.ts';
import { problemIn } from '../../schema/problem.ts';
import { isInside } from '../adapters/state/disk.ts';
import { nudgeDir } from '../adapters/state/nudge.ts';
import { SETTINGS_FILE } from '../adapters/tree/layout.ts';
import type { Croft } from '../croft.ts';
import type { Controllers } from './controller.ts';
import { hasChangedSince } from './missed.ts';
import { Passes } from './passes.ts';
import { watchDir, watchTree } from './watcher.ts';

/** The kernel drops events without a word when its queue overflows, so this many in a row call for new watches. */
const BURST_EVENTS = 200;
/** Some file systems round a file's time down by this much. */
const FILE_TIME_SLACK_MS = 2000;

/** A rescan costs time for each project, so a large root rescans less often and idles as cheaply as a small one. */
function rescanDelay({ timings, tree }: Croft, blind: boolean): number {
  const projects = tree.all().length;
  return blind ? Math.max(timings.pollMs, projects * 10) : Math.max(timings.rescanMs, projects * 150);
}

const PROJECTS_PER_SHARE = 100;
const MAX_SHARES = 10;

/** The periodic rescan only backs the watcher up, so a large root's projects take turns at it. The root is in each. */
export function shareOf(keys: string[], turn: number): string[] {
  const shares = Math.min(Math.ceil(keys.length / PROJECTS_PER_SHARE), MAX_SHARES);
  return keys.filter((key, at) => key === ROOT_KEY || at % shares === turn % shares);
}

/** Feeds passes from the watcher, from nudges and from a periodic rescan. */
export class Loop {
  readonly #croft: Croft;
  readonly #controllers: Controllers;
  readonly #passes: Passes;
  readonly #dirs = new Map<string, FSWatcher>();
  #tree: FSWatcher | undefined;
  #rescanTimer: NodeJS.Timeout | undefined;
  #missedTimer: NodeJS.Timeout | undefined;
  #burstTimer: NodeJS.Timeout | undefined;
  #burst = 0;
  /** The tree's watches may have lost a folder, and are to be set again when the burst ends. */
  #isStale = false;
  #turn = 0;
  /** A watch could not be set, so rescans are all there is. */
  #blind = false;

  constructor(croft: Croft, controllers: Controllers) {
    this.#croft = croft;
    this.#controllers = controllers;
    this.#passes = new Passes(croft, controllers, { settleMs: croft.timings.settleMs, isLast: false });
  }

  nudge(key: string): void {
    this.#passes.nudge(key);
  }

  start(): void {
    const { stateDir } = this.#croft;
    const dirs = [nudgeDir(stateDir), ...this.#controllers.root.flatMap(({ watch }) => watch?.(this.#croft) ?? [])];
    // One that is missing is awaited in its parent, which would then be listed at every renewal of the lock.
    for (const dir of dirs) if (isInside(stateDir, dir)) mkdirSync(dir, { recursive: true });
    this.#passes.lookAtRoot();
    void this.#watchAll();
    this.#lookForMissed(Date.now());
  }

  #lookForMissed(since: number): void {
    const { root, tree, timings } = this.#croft;
    this.#missedTimer = setTimeout(() => {
      this.#lookForMissed(Date.now());
      try {
        const changed = tree.candidates().filter((key) => hasChangedSince(join(root, key), since - FILE_TIME_SLACK_MS));
        if (changed.length > 0) this.#passes.rescan(() => changed);
      } catch (error) {
        this.#croft.log(`could not list ${root}: ${messageOf(error)}`);
      }
    }, timings.missedMs);
  }

  async #watchAll(): Promise<void> {
    this.#blind = false;
    this.#watchDirs();
    // One whose directory appears meanwhile is replaced, and never becomes ready.
    const dirsReady = [...this.#dirs.values()].map(
      (each) => new Promise<void>((done) => each.once('ready', done).once('addDir', () => done())),
    );
    await Promise.all([this.#watchTree(), ...dirsReady]);
    if (!this.#blind) this.#passes.showOnRoot('watcher', []);
    await this.#catchUp();
  }

  /** Whatever changed before the watches were set is caught by this rescan. */
  async #catchUp(): Promise<void> {
    this.#rescan();
    await this.#passes.caughtUp();
    this.#croft.tree.isWatched = !this.#blind;
  }

  #watchTree(): Promise<void> {
    void this.#tree?.close();
    this.#isStale = false;
    this.#croft.tree.isWatched = false;
    const tree = watchTree(this.#croft.root, {
      onKey: (key) => this.#onEvent(key),
      onStale: () => (this.#isStale = true),
    });
    this.#tree = tree.on('error', (error) => this.#onWatchError(error));
    return new Promise((done) => tree.once('ready', done));
  }

  #watchDirs(): void {
    const wanted = new Map([[nudgeDir(this.#croft.stateDir), (name: string) => this.nudge(keyOf(name))]]);
    const watchers = this.#controllers.root.map((controller) => ({
      controller,
      dirs: controller.watch?.(this.#croft) ?? [],
    }));
    for (const dir of watchers.flatMap(({ dirs }) => dirs)) {
      const concerned = watchers.filter(({ dirs }) => dirs.includes(dir));
      wanted.set(dir, () => concerned.forEach(({ controller }) => this.#passes.lookAtRoot(controller)));
    }
    for (const [dir, onName] of wanted) {
      if (!this.#dirs.has(dir)) this.#watchDir(dir, onName);
    }
  }

  #watchDir(dir: string, onName: (name: string) => void): FSWatcher {
    const watcher = watchDir(dir, onName).on('error', (error) => this.#onWatchError(error));
    this.#dirs.set(dir, watcher);
    // A watcher that began before its directory existed reports the first folder on the way to it, and then no more.
    return watcher.on('addDir', (path) => {
      if (!isInside(path, dir) || this.#dirs.get(dir) !== watcher) return;
      void watcher.close();
      this.#watchDir(dir, onName).once('ready', () => onName(''));
    });
  }

  #onWatchError(error: unknown): void {
    // A folder that cannot be read is its project's problem, and is shown there.
    if (this.#blind || hasCode(error, 'EACCES', 'EPERM', 'ENOENT', 'ENOTDIR')) return;
    this.#blind = true;
    this.#croft.tree.isWatched = false;
    const hint =
      'Edits apply a few seconds late. On Linux, raise the sysctls fs.inotify.max_user_watches and max_user_instances.';
    this.#passes.showOnRoot('watcher', [
      problemIn(SETTINGS_FILE, 'warning', 'not_watching', `cannot watch for changes: ${messageOf(error)}`, hint),
    ]);
    this.#scheduleRescan();
  }

  #onEvent(key: string): void {
    if (this.#croft.stopping.aborted) return;
    this.#passes.touch(key);
    if (++this.#burst >= BURST_EVENTS) this.#isStale = true;
    clearTimeout(this.#burstTimer);
    this.#burstTimer = setTimeout(() => {
      this.#burst = 0;
      this.#watchDirs();
      if (this.#isStale) void this.#watchTree().then(() => this.#catchUp());
    }, this.#croft.timings.gatherMs);
  }

  #rescan(share?: (keys: string[]) => string[]): void {
    if (this.#croft.stopping.aborted) return;
    try {
      this.#passes.rescan(share);
    } catch (error) {
      this.#croft.log(`could not list ${this.#croft.root}: ${messageOf(error)}`);
    }
    this.#scheduleRescan();
  }

  #scheduleRescan(): void {
    clearTimeout(this.#rescanTimer);
    const delay = rescanDelay(this.#croft, this.#blind);
    const share = (keys: string[]): string[] => shareOf(keys, this.#turn++);
    this.#rescanTimer = setTimeout(() => (this.#blind ? void this.#rewatch() : this.#rescan(share)), delay);
  }

  async #rewatch(): Promise<void> {
    await this.#unwatchDirs();
    if (!this.#croft.stopping.aborted) await this.#watchAll();
  }

  async #unwatchDirs(): Promise<void> {
    const watchers = [...this.#dirs.values()];
    this.#dirs.clear();
    for (const watcher of watchers) await watcher.close();
  }

  async stop(): Promise<void> {
    clearTimeout(this.#burstTimer);
    clearTimeout(this.#missedTimer);
    await Promise.all([this.#tree?.close(), this.#unwatchDirs()]);
    clearTimeout(this.#rescanTimer);
    await this.#passes.close();
  }
}
