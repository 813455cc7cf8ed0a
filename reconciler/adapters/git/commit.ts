import { AS_CROFT, asPerson } from './config.ts';
import { FROM_STDIN, gitRecorded, unstage } from './crash.ts';
import { retryLocked } from './errors.ts';
import { gitPath } from './paths.ts';
import { NO_HOOKS, type Repo, runGit } from './run.ts';
import type { Change } from './status.ts';

/**
 * Does what `git commit --only` does, without COMMIT_EDITMSG, which the person's commit uses while it holds no lock.
 * It is a script so that, like git, it finishes and frees the lock when Croft is killed.
 */
const COMMIT_SCRIPT = `
  dir=$1 subject=$2 message=$3
  index=$dir/index scratch=$dir/croft/commit
  fail() { echo "$1" >&2; exit 1; }
  git_on() { (export GIT_INDEX_FILE="$scratch/$1"; shift; exec git "$@"); }
  unlock() { rm -rf "$scratch" || :; rm -f "$index.lock"; }

  # A signal ends only the command that is running, whose failure is then handled like any other.
  trap : HUP INT PIPE TERM
  (set -C; : > "$index.lock") 2> /dev/null || fail "Unable to create '$index.lock': File exists."
  trap unlock EXIT
  if [ -e "$dir/MERGE_HEAD" ] || [ -e "$dir/CHERRY_PICK_HEAD" ]; then fail 'a merge or cherry-pick is under way'; fi
  rm -rf "$scratch"
  mkdir "$scratch"
  cat > "$scratch/paths"

  parent=$(git rev-parse --quiet --verify HEAD) || [ $? = 1 ]
  set --
  if [ "$parent" ]; then git_on tree -c core.splitIndex=false read-tree "$parent"; set -- -p "$parent"; fi
  git_on tree -c core.splitIndex=false update-index --add --remove --replace -z --stdin < "$scratch/paths"
  tree=$(git_on tree -c core.splitIndex=false write-tree)
  if [ "$parent" ] && [ "$tree" = "$(git rev-parse "$parent^{tree}")" ]; then exit; fi
  commit=$(git commit-tree --no-gpg-sign "$@" -m "$message" "$tree")

  # Git compares the index's own time with each entry's, to notice edits of the same instant.
  if [ -e "$index" ]; then cp -p "$index" "$scratch/before"; else git_on before read-tree --empty; fi
  cp -p "$scratch/before" "$scratch/after"
  # From the commit and not from the files: one that has been written again since would be left staged, like a person's.
  git_on after --literal-pathspecs reset --quiet --pathspec-from-file="$scratch/paths" --pathspec-file-nul "$commit"
  # The person's commit reads HEAD and then the index before it locks: a new HEAD with the old index would undo ours.
  mv -f "$scratch/after" "$index"
  git update-ref -m "commit: $subject" HEAD "$commit" "$parent" || { mv -f "$scratch/before" "$index"; exit 1; }

  trap - EXIT
  unlock
  [ "$(git config --bool maintenance.auto)" = false ] || git maintenance run --auto --quiet || :
`;

/** Commits these files as they are on disk, and nothing that the person has staged. No hook runs; nothing is signed. */
export async function commitOnly(repo: Repo, changes: Change[], message: string): Promise<void> {
  const paths = changes.map(({ path }) => path);
  const [subject = ''] = message.split('\n');
  await gitRecorded(repo, ['croft-commit', gitPath(repo.root), subject, message], paths, {
    config: { ...NO_HOOKS, 'alias.croft-commit': '!exec sh -ec "$COMMIT_SCRIPT" croft-commit' },
    env: { ...AS_CROFT, COMMIT_SCRIPT },
    input: paths.map((path) => `${path}\0`).join(''),
  });
}

/**
 * Commits all but `leaveOut` as the person: through their hooks, and signed if they sign. Says whether there was
 * anything to commit.
 */
export async function commitEverything(
  repo: Repo,
  message: string,
  { leaveOut, interactive }: { leaveOut: string[]; interactive: boolean },
): Promise<boolean> {
  const input = ['.', ...leaveOut.map((path) => `:(exclude,literal)${path}`)].join('\0');
  await retryLocked(() => gitRecorded(repo, ['add', '--all', ...FROM_STDIN], [], { input, patience: 5 }));
  await unstage(repo, leaveOut);
  if ((await runGit(repo, ['diff', '--cached', '--quiet'], { accept: [1] })).exitCode === 0) return false;
  const args = ['commit', '--quiet', '-m', message];
  const env = await asPerson(repo);
  await retryLocked(() => gitRecorded(repo, args, [], { env, interactive, patience: 5 }));
  return true;
}
