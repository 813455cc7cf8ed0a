import { execa } from 'execa';
import { expect, it, onTestFinished } from 'vitest';
import { findOwner } from '../../reconciler/adapters/state/owner.ts';
import { cliScript } from '../../reconciler/package.ts';
import { sandbox, until } from '../support/sandbox.ts';

it('starts anew after a kill -9, although nobody has reaped the old process', async () => {
  const box = await sandbox();
  const script = '"$0" "$1" up --root "$2" --port 0 & exec tail -f /dev/null';
  const parent = execa('sh', ['-c', script, process.execPath, cliScript, box.root], {
    env: box.env,
    extendEnv: false,
    reject: false,
    stdio: 'ignore',
  });
  onTestFinished(() => void parent.kill());
  const owner = () => findOwner(box.open().stateDir, box.root);
  await until(() => owner()?.url);
  const { pid } = owner()!;
  process.kill(pid, 'SIGKILL');
  await until(() => /^State:\s+Z[^]*^Threads:\s+1$/m.test(box.read(`/proc/${pid}/status`)));

  await box.croft('up', '--background', '--port', '0');
  expect((await fetch(`${owner()!.url}/api/health`)).status).toBe(200);
  await box.croft('down');
});
