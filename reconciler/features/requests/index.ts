/** Requests: an agent's permission prompts, questions and plans, and the answers that a person gives them. */
export { answerRequest } from './requests.ts';
