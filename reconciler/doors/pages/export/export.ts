/** `croft build`. It starts at the home page and writes whatever a page links to, so no link can be broken. */
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import PQueue from 'p-queue';
import { messageOf } from '../../../../schema/error.ts';
import type { Project } from '../../../../schema/project.ts';
import { type Mask, openMask } from '../../../features/secrets/index.ts';
import type { Services } from '../../services.ts';
import { type AnyPage, type Edition, errorPage } from '../context.ts';
import { loadPage } from '../load.ts';
import { assetsDir, buildId, renderText } from '../render.ts';
import type { BytesRoute, PageRoute, Route } from '../routes.ts';
import { addressOf, fileOfRoute, isFramed, isStoredAsIs, parseBase } from './addresses.ts';
import { exportedBytes, frameHtml, inlineSvg } from './authored.ts';
import { replaceExport } from './out-dir.ts';
import { defineScope, type Scope, type ScopeOptions } from './scope.ts';
import { findHomes, narrowPage, type Scrub, scrubberFor } from './scrub.ts';
import { INDEX_ASSET, startIndex } from './search-index.ts';
import { withhold } from './withhold.ts';

const MAX_INLINE_BYTES = 200_000;

export interface ExportOptions extends ScopeOptions {
  base?: string;
  onProgress?: (files: number) => void;
}

export interface ExportResult {
  projects: Project[];
  files: number;
  /** What is missing from the export, and why. */
  omissions: string[];
}

export async function exportSite(services: Services, out: string, options: ExportOptions): Promise<ExportResult> {
  const base = options.base === undefined ? undefined : parseBase(options.base);
  const scope = await defineScope(services.croft, out, options);
  const homes = options.public ? await findHomes(services.croft, [...scope.projects.values()]) : new Set<string>();
  const mask = await openMask(services.croft, services.croft.tree.all());
  const { files, failures } = await replaceExport(out, (dir) =>
    new Crawl(services, scope, dir, { ...options, base, homes, mask }).run(),
  );
  return { projects: [...scope.projects.values()], files, omissions: [...failures, ...scope.omissions] };
}

type CrawlOptions = ExportOptions & { homes: Set<string>; mask: Mask };

class Crawl {
  readonly #services: Services;
  readonly #scope: Scope;
  readonly #dir: string;
  readonly #options: CrawlOptions;
  readonly #index: ReturnType<typeof startIndex>;
  // Some pages wait for git.
  readonly #queue = new PQueue({ concurrency: 4 });
  readonly #seen = new Set<string>();
  readonly #failures: string[] = [];
  #fatal: unknown;

  constructor(services: Services, scope: Scope, dir: string, options: CrawlOptions) {
    this.#services = services;
    this.#scope = scope;
    this.#dir = dir;
    this.#options = options;
    cpSync(assetsDir, join(dir, 'assets'), { recursive: true });
    this.#index = startIndex(join(dir, 'assets', INDEX_ASSET));
  }

  async run(): Promise<{ files: number; failures: string[] }> {
    this.#link({ view: 'home' }, '');
    await this.#queue.onIdle();
    if (this.#fatal !== undefined) throw this.#fatal;
    return { files: this.#seen.size, failures: this.#failures };
  }

  #link(asked: Route, from: string): string | undefined {
    const route = this.#scope.place(asked);
    if (!route) return undefined;
    if (route.view === 'raw' && /\.svg$/i.test(route.path)) return inlineSvg(this.#read(route));
    const file = fileOfRoute(route);
    const address = addressOf(file, from, this.#options.base);
    if (route.view === 'asset') return route.path === INDEX_ASSET ? address : `${address}?v=${buildId()}`;
    if (!this.#seen.has(file)) {
      this.#seen.add(file);
      this.#queue.add(() => this.#write(route, file)).catch((error: unknown) => (this.#fatal ??= error));
    }
    return route.view === 'download' && !isStoredAsIs(route) ? (this.#inlineDownload(route) ?? address) : address;
  }

  /** On a page that is opened from a disk, only a data address is saved under the name that its link asks for. */
  #inlineDownload(route: BytesRoute): string | undefined {
    if ((this.#scope.fileOf(route.key, route.path)?.stats.size ?? Infinity) > MAX_INLINE_BYTES) return undefined;
    return `data:application/octet-stream;base64,${this.#read(route).toString('base64')}`;
  }

  async #write(route: PageRoute | BytesRoute, file: string): Promise<void> {
    if (this.#fatal !== undefined) return;
    const content =
      route.view === 'raw' || route.view === 'download' ? await this.#copy(route) : await this.#render(route, file);
    mkdirSync(dirname(join(this.#dir, file)), { recursive: true });
    writeFileSync(join(this.#dir, file), content);
    this.#options.onProgress?.(this.#seen.size - this.#queue.size);
  }

  async #copy(route: BytesRoute): Promise<Buffer | string> {
    if (!isFramed(route)) return this.#read(route);
    const beside = (path: string): BytesRoute => ({
      ...route,
      path: posix.join(route.path, '..', path).replace(/^\.?\/?$|\/$/, ''),
    });
    return frameHtml(this.#read(route), route.path, {
      inline: (svg) => this.#link(beside(svg), ''),
      link: (path) => {
        const page = [beside(path), beside(`${path}/index.html`)].find(
          (each) => isFramed(each) && this.#scope.place(each),
        );
        const href = this.#link(page ?? { ...beside(path), view: 'files' }, fileOfRoute(route));
        return href === undefined ? undefined : { href, isFramed: page !== undefined };
      },
    });
  }

  #read({ key, path }: BytesRoute): Buffer {
    const found = this.#scope.fileOf(key, path);
    if (!found) throw new Error(`${path} vanished during the export. Run it again.`);
    const scrub = this.#scrubber(key);
    return exportedBytes(found, (text) => scrub(this.#options.mask(text)));
  }

  async #render(route: PageRoute, file: string): Promise<string> {
    const edition: Edition = { kind: this.#options.public ? 'public' : 'export', link: (to) => this.#link(to, file) };
    const loaded = await loadPage(this.#services, route).catch((error: unknown): AnyPage => {
      this.#failures.push(`${file}: ${messageOf(error)}`);
      return errorPage('This page could not be made');
    });
    const held = this.#options.mask(withhold(loaded, this.#scope));
    const page = this.#options.public ? narrowPage(held, this.#scrubber(held.project?.key)) : held;
    this.#index(page, addressOf(file, fileOfRoute({ view: 'search' }), this.#options.base));
    return renderText(page, edition);
  }

  #scrubber(key: string | undefined): Scrub {
    if (!this.#options.public) return (text) => text;
    return scrubberFor(
      this.#services.croft,
      key === undefined ? undefined : this.#scope.projects.get(key),
      this.#options.homes,
    );
  }
}
