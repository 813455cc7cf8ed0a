/** Engines: the programs that run a model for a task, behind one interface. */
export { tmuxEngine } from './tmux.ts';
export type { Engine, ObserveOptions, Profile, RunId, RunState, Turn } from './engine.ts';
