/** The one way in which Croft keeps a value in a file. */

import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CroftError, messageOf } from '../../../schema/error.ts';
import { listNames, readText, writeAtomic } from './disk.ts';
import { withLock } from './lock.ts';

export interface Declaration<Value> {
  /** From the folder that the store is opened in. A `*` stands for a name, and makes it a file for each. */
  path: string;
  /** Goes up when the shape changes. A file that names no version is of version 1. */
  version: number;
  /** Each makes the data of its own version from that of the version before. */
  migrations?: Record<number, (earlier: never) => unknown>;
  /** Throws on any other shape, as a zod schema does. */
  schema: { parse: (data: unknown) => Value };
  /** `rebuild`: it counts as absent, and is written anew. `report`: it exists nowhere else, so reading it fails. */
  onDamage: 'rebuild' | 'report';
  /** The file is one line of text in place of JSON, and has no room for a version. */
  isLine?: boolean;
}

export interface StoreFile<Value> {
  path: string;
  /** Undefined where there is no file. */
  read: () => Value | undefined;
  /** The same, and also undefined where it is damaged: for a caller that is about to remove it. */
  salvage: () => Value | undefined;
  write: (value: Value) => Promise<void>;
  /** Reads, changes and writes under a lock. Undefined removes the file, and no change writes nothing. */
  update: <After extends Value | undefined>(change: (value: Value | undefined) => After) => Promise<After>;
  /** One rename, which works on a damaged file too. `merge` is asked only where both are there. */
  moveTo: (target: StoreFile<Value>, merge?: (moved: Value, own: Value) => Value) => Promise<void>;
  remove: () => void;
}

export interface Store<Value> {
  at: (dir: string, name?: string) => StoreFile<Value>;
  /** What `*` stands for in the files that are there. None is opened. */
  names: (dir: string) => string[];
}

function decode<Value>({ version, migrations, schema, isLine }: Declaration<Value>, text: string): Value {
  if (isLine) return schema.parse(text.trim());
  let data: unknown = JSON.parse(text);
  const found = Number((data as { version?: unknown }).version ?? 1);
  if (found > version) throw new CroftError('conflict', 'was written by a newer Croft', 'Upgrade Croft.');
  for (let next = found + 1; next <= version; next++) data = migrations?.[next]?.(data as never) ?? data;
  return schema.parse(data);
}

function read<Value>(declared: Declaration<Value>, path: string): Value | undefined {
  const text = readText(path);
  try {
    return text === undefined ? undefined : decode(declared, text);
  } catch (error) {
    if (declared.onDamage === 'rebuild') return undefined;
    if (error instanceof CroftError) throw new CroftError(error.code, `${path} ${error.message}`, error.hint);
    const cause = error instanceof SyntaxError ? messageOf(error) : 'it does not have the expected shape';
    throw new CroftError('invalid', `${path} is damaged: ${cause}`, 'Mend it, or remove it to start afresh.');
  }
}

function encode<Value>({ version, isLine }: Declaration<Value>, value: Value): string {
  return `${isLine ? String(value) : JSON.stringify({ version, ...value }, null, 2)}\n`;
}

function openFile<Value>(declared: Declaration<Value>, path: string): StoreFile<Value> {
  const file: StoreFile<Value> = {
    path,
    read: () => read(declared, path),
    salvage: () => read({ ...declared, onDamage: 'rebuild' }, path),
    write: (value) => writeAtomic(path, encode(declared, value)),
    remove: () => rmSync(path, { force: true }),
    moveTo: (target, merge = (_moved, own) => own) =>
      withLock(path, () =>
        withLock(target.path, async () => {
          if (!existsSync(path)) return;
          const moved = file.salvage();
          const own = target.salvage();
          if (moved === undefined || own === undefined) return renameSync(path, target.path);
          await target.write(merge(moved, own));
          file.remove();
        }),
      ),
    update: (change) =>
      withLock(path, async () => {
        const before = file.read();
        // Taken first, because `change` may edit the value in place.
        const unchanged = JSON.stringify(before);
        const after = change(before);
        if (after === undefined) file.remove();
        else if (JSON.stringify(after) !== unchanged) await file.write(after);
        return after;
      }),
  };
  return file;
}

export function defineStore<Value>(declared: Declaration<Value>): Store<Value> {
  const [folder = '', ending = ''] = declared.path.split('*');
  return {
    at: (dir, name = '') => openFile(declared, join(dir, folder + name + ending)),
    names: (dir) =>
      listNames(join(dir, folder)).flatMap((name) => (name.endsWith(ending) ? name.slice(0, -ending.length) : [])),
  };
}

function parseLine(data: unknown): string {
  if (/\p{Cc}/u.test(String(data))) throw new TypeError('It is not one line of text');
  return String(data);
}

/** A store of one word, which a person can read and set with `cat` and `echo`. */
export function defineLine(path: string): Store<string> {
  return defineStore({ path, version: 1, schema: { parse: parseLine }, onDamage: 'rebuild', isLine: true });
}
