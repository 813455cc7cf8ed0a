import type { Api } from '../api.ts';

export function chatRoutes(_api: Api): void {}
