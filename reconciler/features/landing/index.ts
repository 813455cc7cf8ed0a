/** Landing: the merge queue, by which a reviewed change reaches its base as one checked commit. */
export { type Candidate, candidateSchema } from './candidate.ts';
export { land, type Landing, pushLanded } from './land.ts';
export { composeMessage, splitMessage, withTrailer } from './message.ts';
export { pushOwnBranch } from './remote.ts';
export { dropAgentWork, landAgentWork, requireIsolated } from './roster.ts';
