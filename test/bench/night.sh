# The least that a night's tasks need. Run it in the repository, with the folder of task files as its argument.
set -e
for task in "$1"/*.md; do git worktree add -q "$task.work" -b "$(basename "$task" .md)"; done
ls "$1"/*.md | xargs -P 3 -n 1 sh -ec '
  cd "$0.work"
  "$CROFT_CLAUDE" -p --allowedTools Bash < "$0"
  git add -A
  git commit -qm "$0"
  $CHECK'
for task in "$1"/*.md; do
  git merge -q --no-edit "$(basename "$task" .md)"
  $CHECK
done
