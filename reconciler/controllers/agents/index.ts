import type { Controllers } from '../controller.ts';

export const agentControllers: Controllers = { project: [], root: [] };
