import { chmodSync } from 'node:fs';
import { expect, it } from 'vitest';
import { checkSandbox, describeRefusal } from '../../../reconciler/adapters/sandbox/requirements.ts';
import { sandbox } from '../../support/sandbox.ts';

it('names every missing program in one command', async () => {
  expect(await checkSandbox({ PATH: '/nowhere' })).toMatchObject({
    reason: 'the sandbox cannot start: bubblewrap, socat and ripgrep are not installed',
    hint: expect.stringMatching(/^Run "sudo [\w -]+ bubblewrap socat ripgrep"\.$/),
  });
});

it("passes on why bubblewrap does not start, and knows the cure for Ubuntu's restriction", async () => {
  const box = await sandbox({ init: false });
  box.write(`${box.dir}/bin/bwrap`, '#!/bin/sh\necho "bwrap: No permissions to create a new namespace" >&2; exit 1');
  chmodSync(`${box.dir}/bin/bwrap`, 0o755);
  const hold = await checkSandbox({ PATH: `${box.dir}/bin:${box.env.PATH}` });
  expect(hold?.reason).toMatch(/No permissions to create a new namespace|AppArmor/);
  expect(describeRefusal('', true).hint).toContain('kernel.apparmor_restrict_unprivileged_userns=0 | sudo tee');
});
