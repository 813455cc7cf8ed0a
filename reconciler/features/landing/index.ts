/** Landing: the merge queue, by which reviewed changes reach their base, as one commit each and checked together. */
export { type Candidate, candidateSchema, type PullTerms, type FinalLanding, type Work } from './batch.ts';
export { type Item, join } from './join.ts';
export { baseFails } from './judge.ts';
export { land, pushLanded } from './land.ts';
export { composeMessage, splitMessage, withTrailer } from './message.ts';
export { fetchTip, pushOwnBranch } from './remote.ts';
export { dropAgentWork, landAgentWork, requireIsolated } from './roster.ts';
export { bisect, type Culprit, sift } from './sift.ts';
