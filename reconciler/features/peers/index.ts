/** The other machines: what each has, where an agent is, and how a command or a request gets there. */
export { ask, callPeer, failureOf, lastAnswer, relay, runOn } from './connect.ts';
export { peerControllers } from './controller.ts';
export { lookOnce, refreshLooks } from './follow.ts';
export { type Look, takeLook, upstreamTip } from './look.ts';
export { findSubject, isPeerUp, machineOfTask, placeAddress, placeTask, requireUp } from './place.ts';
export { listMachines } from './seen.ts';
export {
  countAllFailed,
  listAllTasks,
  machinesAtWork,
  withOtherMessages,
  withOtherRequests,
  withOtherSessions,
  withOtherTasks,
} from './view.ts';
