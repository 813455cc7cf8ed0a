types:
  Session:
    session_id: string
    project: string
    voice: string
    status: =stopped | =ready | =idle | =active | =waiting | =suspended | =failed | string
    reason: string | null
    chat: string | null
    pid: number | null
    pending?: number
    since?: number
    unseen?: boolean
    screen?: string
    needsTrust?: boolean
  Message: { id: string, to: string, state: =pending | =delivered, done: boolean, reply?: string, error?: string }
  FinishedRun:
    trigger: string
    cause: =manual
    status: =ok | =failed
    started: string
    ended: string
    chat: string
    summary: string
    reply: string
    error?: string

answers:
  croft status:
    exit: 0
    json: &status
      projects: [Project]
      root: Project
      active_project: string
      sessions: [Session]
      url: string
      machine: string
      paused: boolean
      maxRunning: number
      backup: { unpushed: Unpushed, unprotected: [Gap] }
  croft wake: { exit: 0, json: Session }
  croft suspend: { exit: 0, json: Session }
  croft send: { exit: 0, json: { id: string, to: string, state: =pending } }
  croft send --wait: { exit: 0, json: Message }
  croft sweep:
    exit: 0
    json: { chats: number, remaining: number, updated: [string], kept: [string], saved: [string], deferred?: string }
  croft run: { exit: 0, json: FinishedRun }
  croft run that fails: { exit: 1, json: FinishedRun }

  GET /api/status: { status: 200, body: *status }
  GET /api/sessions: { status: 200, body: [Session] }
  POST /api/sessions: { status: 200, body: Session }
  DELETE /api/sessions/:id: { status: 200, body: Session }
  POST /api/messages/send: { status: 200, body: { id: string, state: =pending } }
  GET /api/messages/:id: { status: 200, body: Message }

  /ws session_list: { project: string, sessions: [Session] }
  /ws project_switched: { project: string }
  /ws project_changed: { project: string }
  /ws clone_progress: { project: string, text: string }
  /ws error: { error: string, code: string }
