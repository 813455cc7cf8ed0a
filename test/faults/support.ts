export const INJECT = { NODE_OPTIONS: `--import=${new URL('inject.js', import.meta.url).href}` };
