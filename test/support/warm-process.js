// Runs the built program for one command after another: see command.ts.
// The code is compiled once. Every command sets up its modules afresh, so it remembers nothing of an earlier one.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { compileFunction, constants } from 'node:vm';

const [cliScript, filename, endMark] = process.argv.slice(2);
const program = compileFunction(
  readFileSync(filename, 'utf8'),
  ['require', '__filename', 'setTimeout', 'setInterval'],
  {
    filename,
    importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
  },
);
const require = createRequire(filename);

/** What a command leaves behind that the end of its process would have removed. */
const timers = new Set();
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** A SIGTERM that comes just too late for its command must not end the process under the next. */
const ignore = () => {};

function tracked(start) {
  return (...args) => {
    const timer = start(...args);
    timers.add(timer);
    return timer;
  };
}

function begin({ args, env, cwd }) {
  process.off('SIGTERM', ignore);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(cwd);
  process.argv = [process.execPath, cliScript, ...args];
  // The command has ended when a process of its own would: when nothing is left to wait for.
  process.channel.unref();
  process.once('beforeExit', end);
  program(require, filename, tracked(setTimeout), tracked(setInterval));
}

function end() {
  for (const timer of timers) clearTimeout(timer);
  timers.clear();
  process.on('SIGTERM', ignore);
  for (const signal of SIGNALS)
    for (const listener of process.listeners(signal)) if (listener !== ignore) process.off(signal, listener);
  process.stdout.removeAllListeners('error');
  for (const stream of [process.stdout, process.stderr]) stream.write(`${endMark}${process.exitCode ?? 0}\n`);
  process.exitCode = undefined;
  process.channel.ref();
}

process.on('message', begin);
process.on('disconnect', () => process.exit());
