/** Claims: which machine has a task, decided by a push that only one can win. */
export {
  claimIssues,
  type Claims,
  type ClaimTerms,
  fetchClaims,
  isShared,
  listClaimsOfText,
  readClaims,
  swapClaim,
  type TaskClaim,
} from './claims.ts';
