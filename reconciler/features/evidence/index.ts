/** Evidence: what can be found out about a change without trusting its author. */
export { gatherFindings, type CheckedWork } from './gather.ts';
export { tidyFindings } from './tidy.ts';
