import type { Api } from '../api.ts';

export function sessionRoutes(_api: Api): void {}
