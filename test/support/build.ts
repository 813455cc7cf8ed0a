import { execaNode } from 'execa';

/** Tests run the built command, so they build it first. */
export default async function build() {
  await execaNode('scripts/build.js', { stdio: 'inherit', env: { NODE_ENV: 'production' } });
}
