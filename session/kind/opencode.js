// Written by `tiller hook install`, which will overwrite any change.
// It tells tiller of OpenCode's turns in the words of Claude Code's hooks.
import { spawn } from "node:child_process"

// Events beyond this many are dropped, should tiller ever be slow to take them.
const maxBacklog = 100

export const Tiller = async () => {
  const binary = process.env.TILLER_BIN
  if (!binary) return {}

  const subagents = new Set()
  const answers = new Map() // by session: the last text that the model finished
  let backlog = 0
  let sending = Promise.resolve()

  const run = (payload) =>
    new Promise((done) => {
      const child = spawn(binary, ["hook"], { stdio: ["pipe", "ignore", "ignore"] })
      child.on("error", done).on("close", done)
      child.stdin.on("error", () => {}).end(payload)
    })

  // Events go one at a time to keep their order, and OpenCode waits for none.
  const tell = (event, session, fields) => {
    const subagent = subagents.has(session)
    if (backlog >= maxBacklog || (subagent && !fields?.tool_name)) return
    const who = subagent ? { agent_id: session } : { session_id: session }
    const payload = JSON.stringify({ hook_event_name: event, ...who, ...fields })
    backlog++
    sending = sending.then(() => run(payload)).catch(() => {}).then(() => backlog--)
  }

  const partChanged = ({ type, sessionID, text, time, tool, state }) => {
    if (type === "text" && time?.end) answers.set(sessionID, text)
    if (type !== "tool" || (state.status !== "completed" && state.status !== "error")) return
    if (state.time?.compacted) return // an old result being trimmed
    tell("PostToolUse", sessionID, {
      tool_name: tool,
      tool_input: state.input,
      tool_response: { output: state.output, error: state.error, exit_code: state.metadata?.exit ?? 0 },
      is_interrupt: state.metadata?.interrupted === true,
    })
  }

  const handlers = {
    "session.created": ({ info }) => info.parentID && subagents.add(info.id),
    "message.part.updated": ({ part }) => partChanged(part),
    "permission.asked": ({ sessionID, permission, metadata }) =>
      tell("PermissionRequest", sessionID, { tool_name: permission, tool_input: { command: metadata?.command, path: metadata?.filepath } }),
    "session.error": ({ sessionID, error }) =>
      error?.name === "APIError" && tell("StopFailure", sessionID, { error: `${error.data?.statusCode ?? ""} ${error.data?.message}` }),
    "session.idle": ({ sessionID }) => {
      tell("Stop", sessionID, { last_assistant_message: answers.get(sessionID) })
      answers.delete(sessionID)
    },
  }

  // An event whose shape has changed must not fail the turn.
  const guarded = (hook) => async (input, output) => {
    try {
      hook(input, output)
    } catch {}
  }

  tell("SessionStart")
  return {
    event: guarded(({ event }) => handlers[event.type]?.(event.properties)),
    "chat.message": guarded(({ sessionID }) => tell("UserPromptSubmit", sessionID)),
    "tool.execute.before": guarded(({ sessionID, tool }, { args }) => tell("PreToolUse", sessionID, { tool_name: tool, tool_input: args })),
  }
}
