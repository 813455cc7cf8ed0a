import type { Controllers } from '../controller.ts';

export const backupControllers: Controllers = { project: [], root: [] };
