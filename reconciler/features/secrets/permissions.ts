import { gitPath } from '../../adapters/git/paths.ts';
import { listOpenFolders, requireClosed } from '../../adapters/state/private.ts';
import type { Croft } from '../../croft.ts';
import { type Controllers, rootController, type Step } from '../../loop/controller.ts';

const close: Step = {
  kind: 'close-workspace',
  description: 'Close the workspace to the other users of this machine',
  run: ({ root }: Croft) => requireClosed(root),
};

const permissionController = rootController({
  name: 'permissions',
  observe: ({ root }) => listOpenFolders(root).includes(root),
  plan: (isOpen) => ({ steps: isOpen ? [close] : [] }),
  watch: ({ root }) => [gitPath(root)],
});

export const permissionControllers: Controllers = { project: [], root: [permissionController] };
