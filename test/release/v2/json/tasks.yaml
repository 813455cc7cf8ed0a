types:
  Task:
    project: string
    name: string
    address: string
    file: string
    title: string
    status: =todo | =queued | =running | =review | =failed | =approved | =done | =dropped | string
    reason: string | null
    blocked: boolean
    branch: string | null
    head: string | null
    chat: string | null
    machine: string | null
    host: string | null
    pr: string | null
    after: [string]
    updated: string | null
  ChangedFile:
    path: string
    kind: =added | =modified | string
    added: number
    removed: number
    diff: { patch: string, binary: boolean, truncated: boolean }

answers:
  croft task: { exit: 0, json: { task: Task } }
  croft tasks: { exit: 0, json: { tasks: [Task] } }
  croft status: { exit: 0, json: { tasks: [Task] } }
  croft land: { exit: 0, json: { task: Task } }
  croft drop: { exit: 0, json: { task: Task } }

  GET /api/tasks: { status: 200, body: { tasks: [Task] } }
  GET W/tasks: { status: 200, body: { tasks: [Task] } }
  POST W/tasks: { status: 201, body: { task: Task } }
  PUT W/tasks/:name: { status: 200, body: { task: Task } }
  PUT of an approval for another head: { status: 409, body: { error: string, code: =conflict, hint: string } }
  GET W/tasks/:name: { status: 200, body: { task: Task } }
  GET W/tasks/:name with work:
    status: 200
    body:
      task:
        text: string
        entries: [string]
        session_id: string | null
        summary: string
        check: { command: string, failure?: string, output: string }
        commits: [{ id: string, subject: string, author: string, date: string, byCroft: boolean }]
        changes: { files: [ChangedFile], total: number }
  GET W/tasks/:name with a problem:
    status: 200
    body: { task: { session_id: =null, summary: =null, check: =null, changes: =null, problems: [Problem] } }
  GET W/tasks/:name/diff: { status: 200, body: { file: ChangedFile } }
  GET a page of tasks: { status: 200, body: string }

  add_task: { name: string, status: =todo }
