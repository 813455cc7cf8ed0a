import type { Api } from '../api.ts';

export function fileRoutes(_api: Api): void {}
