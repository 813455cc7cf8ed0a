/** The least that each job could cost, done by a bare Node script. */
import { once } from 'node:events';
import { execa } from 'execa';
import { packageDir } from '../../reconciler/package.ts';
import type { Machine } from '../support/machine.ts';

const PARSE_ALL = `
const fs = require('node:fs'), { parse } = require('yaml'), root = process.argv[1];
for (const name of fs.readdirSync(root)) {
  if (name.startsWith('project-')) parse(fs.readFileSync(root + '/' + name + '/project.yaml', 'utf8'));
}`;

const SERVE_BYTES = `
const bytes = require('node:fs').readFileSync(0);
require('node:http').createServer((_, response) => response.end(bytes))
  .listen(0, '127.0.0.1', function () { console.log(this.address().port); });`;

const node = (box: Machine, args: string[], input?: Buffer) =>
  execa(process.execPath, ['--input-type=commonjs', '-e', ...args], {
    cwd: packageDir,
    env: box.env,
    extendEnv: false,
    input,
  });

export const emptyNode = (box: Machine) => node(box, ['0']);
export const parseAll = (box: Machine) => node(box, [PARSE_ALL, box.root]);

export async function serveBytes(box: Machine, bytes: Buffer) {
  const server = node(box, [SERVE_BYTES], bytes);
  const ended = server.catch(() => {});
  const [port] = await once(server.stdout, 'data');
  return { url: `http://127.0.0.1:${Number(port)}/`, close: () => server.kill() && ended };
}
