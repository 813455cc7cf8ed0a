/** The generated pages on disk. Each ends in a stamp of what it was made from, so it is its own record. */
import { readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { StampedCache } from '../../adapters/state/cache.ts';
import { makeDir, unlessMissing } from '../../adapters/state/disk.ts';

export interface GeneratedPage {
  /** Relative to the store. */
  file: string;
  /** Changes whenever the page's content may have. */
  stamp: string;
  render: () => Promise<string>;
}

const MAX_MEMORY_BYTES = 2_000_000;

const sealOf = ({ stamp }: GeneratedPage): string => `\n<!-- ${stamp} -->\n`;

export class PageStore {
  readonly dir: string;
  /** How many requests it has answered. */
  served = 0;
  readonly #stamps = new Map<string, string>();
  readonly #inMemory = new StampedCache<Buffer<ArrayBuffer>>(MAX_MEMORY_BYTES, ({ length }) => length);

  constructor(stateDir: string) {
    this.dir = join(stateDir, 'site');
  }

  isCurrent(page: GeneratedPage): boolean {
    const known = this.#stamps.get(page.file);
    return known === undefined ? this.#read(page) !== undefined : known === page.stamp;
  }

  /** The page's bytes, generated first if its file is missing or stale. */
  async serve(page: GeneratedPage): Promise<Buffer<ArrayBuffer>> {
    this.served++;
    const known = this.#inMemory.get(page.file, page.stamp);
    return known ?? this.#inMemory.set(page.file, page.stamp, this.#read(page) ?? (await this.generate(page)));
  }

  async generate(page: GeneratedPage): Promise<Buffer<ArrayBuffer>> {
    const { default: writeFileAtomic } = await import('write-file-atomic');
    const bytes = Buffer.from((await page.render()) + sealOf(page));
    const file = join(this.dir, page.file);
    makeDir(dirname(file));
    // A page cut short by a power failure has no stamp and is made again, so it need not wait for the disk.
    writeFileAtomic.sync(file, bytes, { fsync: false });
    this.#stamps.set(page.file, page.stamp);
    return bytes;
  }

  remove(folder: string): void {
    rmSync(join(this.dir, folder), { recursive: true, force: true });
    for (const file of this.#stamps.keys()) if (file.startsWith(`${folder}/`)) this.#stamps.delete(file);
  }

  #read(page: GeneratedPage): Buffer<ArrayBuffer> | undefined {
    const bytes = unlessMissing(() => readFileSync(join(this.dir, page.file)));
    const seal = sealOf(page);
    if (bytes?.subarray(-seal.length).toString() !== seal) return undefined;
    this.#stamps.set(page.file, page.stamp);
    return bytes;
  }
}
