import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Sandbox } from './sandbox.ts';

export const DOCKER = 'docker: true\ndockerImage: example/claude:1\n';

/** Puts docker.js on the machine's PATH. Gives the arguments of the latest call of one of its commands. */
export function installDocker(box: Sandbox) {
  const bin = join(box.dir, 'bin');
  mkdirSync(bin, { recursive: true });
  symlinkSync(fileURLToPath(new URL('docker.js', import.meta.url)), join(bin, 'docker'));
  box.env.PATH = `${bin}:${box.env.PATH}`;
  return (command: string) => box.read(`${box.home}/docker-${command}`).split('\0').slice(0, -1);
}
