/** The calls that Croft's MCP server has noted. Confined code can write the file, so it is read through a descriptor from before. */
import { openSync, readSync, rmSync } from 'node:fs';
import * as z from 'zod';

const MAX_BYTES = 4 * 1024 * 1024;

const noted = z.object({ tool: z.enum(['finish', 'add_task']), input: z.unknown() });

function parse(line: string): z.infer<typeof noted>[] {
  try {
    return [noted.parse(JSON.parse(line))];
  } catch {
    return [];
  }
}

/** Empties the file. Gives a function that reads the calls since its last use. */
export function followToolCalls(file: string): () => z.infer<typeof noted>[] {
  rmSync(file, { recursive: true, force: true });
  const descriptor = openSync(file, 'ax+');
  let position = 0;
  return () => {
    const buffer = Buffer.allocUnsafe(MAX_BYTES);
    const length = readSync(descriptor, buffer, 0, MAX_BYTES, position);
    position += length;
    return buffer.toString('utf8', 0, length).split('\n').flatMap(parse);
  };
}
