import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execaNode } from 'execa';
import type { TestProject } from 'vitest/node';

/** Tests run the built command, so they build it first. They also get a folder for what several of them share. */
export default async function build(project: TestProject) {
  await execaNode('scripts/build.js', { stdio: 'inherit', env: { NODE_ENV: 'production' } });
  const sharedDir = mkdtempSync(join(tmpdir(), 'croft-shared-'));
  project.provide('sharedDir', sharedDir);
  return () => rmSync(sharedDir, { recursive: true, force: true });
}
