import type { Controllers } from '../controller.ts';

export const automationControllers: Controllers = { project: [], root: [] };
