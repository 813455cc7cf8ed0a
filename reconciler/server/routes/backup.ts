import type { Api } from '../api.ts';

export function backupRoutes(_api: Api): void {}
