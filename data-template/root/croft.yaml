# yaml-language-server: $schema=.schema/croft.json
# Every key is optional. These are the defaults:
#
# maxRunning: 14          # Claude processes at once, over all projects
# idleMinutes: 30         # suspend an agent after this long idle; 0 is never
# sweepMinutes: 5         # the least time between two sweeps of one project
# claudeHome: user        # or private, for a separate Claude config and login
# maxUnattendedRuns: 200  # sweeps, trigger runs and agent-sent messages a day
# autoCommit: true        # commit what Croft itself wrote
# syncMinutes: off        # pull and push on a timer
# machines: {}            # others to work with, as in { server: me@server.example }

# Every project inherits these, unless its project.yaml says otherwise.
defaults:
  # Agents with "run: always" and triggers start on this machine only.
  # Tasks also start on those under "machines".
  host: {{host}}
  backup:
    # Whether "git push" includes chats. Croft pushes none to a public remote.
    chats: {{chats}}
