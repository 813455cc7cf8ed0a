// Loaded into a Croft process with --import, to make the machine fail at a chosen moment. Croft itself is unchanged.
//   KILL_AT=<n>      kill -9 just before the nth change to the disk or start of a program; print the count at exit
//   FAULTS=<dir>     while a file of that name is in <dir>: "full" fails writes, "watch" fails new watches,
//                    "unreadable" fails listings of the folder that it names
import childProcess from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const { KILL_AT, FAULTS } = process.env;
const { existsSync, readFileSync } = fs;

function before(owner, names, hook) {
  for (const name of names) {
    const real = owner[name];
    const call = (...args) => (hook(...args), real(...args));
    owner[name] = owner === fs.promises ? async (...args) => call(...args) : call;
  }
}

function fail(code, message) {
  throw Object.assign(new Error(`${code}: ${message}`), { code, syscall: 'injected' });
}

if (KILL_AT !== undefined) {
  let count = 0;
  const tick = () => {
    if (++count === Number(KILL_AT)) process.kill(process.pid, 'SIGKILL');
  };
  before(fs, ['renameSync', 'rename', 'writeFileSync', 'mkdtempSync', 'rmdir'], tick);
  before(fs.promises, ['writeFile', 'rename', 'rm'], tick);
  before(childProcess, ['spawn'], tick);
  process.on('exit', () => console.error(`points: ${count}`));
}

if (FAULTS !== undefined) {
  const isOn = (fault) => existsSync(`${FAULTS}/${fault}`);
  const write = () => isOn('full') && fail('ENOSPC', 'no space left on device, write');
  before(fs, ['writeFileSync', 'appendFileSync', 'mkdtempSync'], write);
  before(fs.promises, ['writeFile'], write);
  before(fs, ['watch'], () => isOn('watch') && fail('ENOSPC', 'System limit for number of file watchers reached'));
  before(fs, ['readdirSync'], (dir) => {
    if (isOn('unreadable') && readFileSync(`${FAULTS}/unreadable`, 'utf8') === dir) fail('EACCES', 'permission denied');
  });
}

syncBuiltinESMExports();
