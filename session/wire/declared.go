package wire

// Request declares a request. The server's dispatch and the client's calls take their types and rules from it.
type Request[Payload, Result any] struct {
	Type   Type
	Access Access
	Repeat Repeat
}

// None is the payload of a request that has none. As a result, it is a nil pointer.
type None struct{}

// Access says who may make a request.
type Access uint8

// The kinds of access.
const (
	Operator Access = iota // no agent, unless it may oversee the others
	ByRight                // an agent too, if it has the right that the request needs
	Anyone                 // a read-only connection too
)

// Repeat says whether a request that a lost server may have carried out is sent again to the next.
type Repeat bool

// The two answers.
const (
	Once       Repeat = false
	Repeatable Repeat = true
)

// The requests.
var (
	// Those about agents and the workspace.
	ReqStatus     = Request[None, Status]{TypeStatus, Anyone, Repeatable}
	ReqList       = Request[List, Agents]{TypeList, Anyone, Repeatable}
	ReqSpawn      = Request[Spawn, Agent]{TypeSpawn, ByRight, Once}
	ReqInput      = Request[SendInput, *None]{TypeInput, ByRight, Once}
	ReqRead       = Request[Read, Screen]{TypeRead, Anyone, Repeatable}
	ReqWait       = Request[Wait, Waited]{TypeWait, Anyone, Repeatable}
	ReqExplain    = Request[Target, Explanation]{TypeExplain, Anyone, Repeatable}
	ReqReport     = Request[Report, *None]{TypeReport, ByRight, Once}
	ReqAck        = Request[Ack, Agent]{TypeAck, ByRight, Repeatable}
	ReqRename     = Request[Rename, Agent]{TypeRename, ByRight, Repeatable}
	ReqReset      = Request[Target, Agent]{TypeReset, ByRight, Repeatable}
	ReqKill       = Request[Target, Agent]{TypeKill, ByRight, Once}
	ReqRestart    = Request[Restart, Agent]{TypeRestart, ByRight, Once}
	ReqRelease    = Request[Target, Agent]{TypeRelease, ByRight, Once}
	ReqStop       = Request[None, *None]{TypeStop, Operator, Once}
	ReqPrompt     = Request[SendPrompt, Prompt]{TypePrompt, ByRight, Once} // repeatable with a Key
	ReqQueue      = Request[None, Prompts]{TypeQueue, Anyone, Repeatable}
	ReqEditPrompt = Request[EditPrompt, Prompt]{TypeEditPrompt, ByRight, Once}
	ReqAnswer     = Request[Answer, Answered]{TypeAnswer, ByRight, Once}
	ReqInterrupt  = Request[Target, Interrupted]{TypeInterrupt, ByRight, Once}
	ReqLastAnswer = Request[Target, LastAnswer]{TypeLastAnswer, Anyone, Repeatable}
	ReqMute       = Request[Mute, Agent]{TypeMute, ByRight, Repeatable}
	ReqPulses     = Request[None, Pulses]{TypePulses, Anyone, Repeatable}
	ReqLog        = Request[ReadLog, Interventions]{TypeLog, Anyone, Repeatable}
	ReqPing       = Request[None, Pong]{TypePing, Anyone, Repeatable}
	ReqAttach     = Request[Attach, Attached]{TypeAttach, Anyone, Repeatable}
	ReqShowView   = Request[View, *None]{TypeShowView, Anyone, Repeatable}

	// Those of the event stream.
	ReqSubscribe   = Request[Subscribe, Subscribed]{TypeSubscribe, Anyone, Once}
	ReqUnsubscribe = Request[Filter, *None]{TypeUnsubscribe, Anyone, Once}

	// Those about what is no longer running, or no longer on the screen.
	ReqDormant  = Request[None, Resumables]{TypeDormant, Anyone, Repeatable}
	ReqResume   = Request[Resume, Resumed]{TypeResume, Operator, Once}
	ReqTimeline = Request[Target, Timeline]{TypeTimeline, Anyone, Repeatable}
	ReqRewind   = Request[Rewind, Moment]{TypeRewind, Anyone, Repeatable}
	ReqPage     = Request[ReadPage, Page]{TypePage, Anyone, Repeatable}
	ReqSearch   = Request[Search, Matches]{TypeSearch, Anyone, Repeatable}

	// Those about workflows and worktrees.
	ReqStartRun        = Request[StartRun, Run]{TypeStartRun, Operator, Once}
	ReqResumeRun       = Request[ResumeRun, Run]{TypeResumeRun, Operator, Once}
	ReqCancelRun       = Request[RunID, Run]{TypeCancelRun, Operator, Repeatable}
	ReqRuns            = Request[ListRuns, Runs]{TypeRuns, Anyone, Repeatable}
	ReqStepOutput      = Request[ReadStep, StepOutput]{TypeStepOutput, Anyone, Repeatable}
	ReqDiff            = Request[ReadDiff, Diff]{TypeDiff, Anyone, Repeatable}
	ReqRemoveWorktree  = Request[RemoveWorktree, *None]{TypeRemoveWorktree, Operator, Once}
	ReqRemoveWorktrees = Request[RemoveWorktrees, Removals]{TypeRemoveWorktrees, Operator, Once}
	ReqListUndo        = Request[ListUndo, UndoSteps]{TypeListUndo, Anyone, Repeatable}
	ReqUndo            = Request[Undo, UndoStep]{TypeUndo, Operator, Once}
	ReqPurgeUndo       = Request[PurgeUndo, *None]{TypePurgeUndo, Operator, Once}

	// Those that exist for Agent Relay's clients, and work for any.
	ReqMessage  = Request[Message, Sent]{TypeMessage, ByRight, Once}
	ReqJoin     = Request[Channels, *None]{TypeJoin, ByRight, Once}
	ReqLeave    = Request[Channels, *None]{TypeLeave, ByRight, Once}
	ReqResize   = Request[Resize, Agent]{TypeResize, Anyone, Repeatable}
	ReqMetrics  = Request[None, Metrics]{TypeMetrics, Anyone, Repeatable}
	ReqShutdown = Request[None, *None]{TypeShutdown, Anyone, Once}           // releases what this connection spawned, and closes it
	ReqDefaults = Request[Defaults, *None]{TypeDefaults, Anyone, Repeatable} // no reply without a request id
)

// The names of the requests, for an [Envelope].
const (
	TypeHello           Type = "hello" // Hello; answered by TypeHelloAck
	TypeStatus          Type = "get_status"
	TypeList            Type = "list_agents"
	TypeSpawn           Type = "spawn_agent"
	TypeInput           Type = "send_input"
	TypeRead            Type = "read_screen"
	TypeWait            Type = "wait_agents"
	TypeExplain         Type = "explain_agent"
	TypeReport          Type = "report_status"
	TypeAck             Type = "ack_alert"
	TypeRename          Type = "rename_agent"
	TypeReset           Type = "reset_terminal"
	TypeKill            Type = "kill_agent"
	TypeRestart         Type = "restart_agent"
	TypeRelease         Type = "release_agent"
	TypeStop            Type = "stop_workspace"
	TypePrompt          Type = "send_prompt"
	TypeQueue           Type = "list_prompts"
	TypeEditPrompt      Type = "edit_prompt"
	TypeAnswer          Type = "answer_dialog"
	TypeInterrupt       Type = "interrupt_agent"
	TypeLastAnswer      Type = "read_answer"
	TypeMute            Type = "mute_agent"
	TypePulses          Type = "list_pulses"
	TypeLog             Type = "read_log"
	TypePing            Type = "ping"
	TypeAttach          Type = "attach"
	TypeShowView        Type = "show_view"
	TypeSubscribe       Type = "subscribe"
	TypeUnsubscribe     Type = "unsubscribe"
	TypeDormant         Type = "list_resumable"
	TypeResume          Type = "resume_agents"
	TypeTimeline        Type = "read_timeline"
	TypeRewind          Type = "read_moment"
	TypePage            Type = "read_recording"
	TypeSearch          Type = "search_output"
	TypeStartRun        Type = "start_run"
	TypeResumeRun       Type = "resume_run"
	TypeCancelRun       Type = "cancel_run"
	TypeRuns            Type = "list_runs"
	TypeStepOutput      Type = "read_step"
	TypeDiff            Type = "read_diff"
	TypeRemoveWorktree  Type = "remove_worktree"
	TypeRemoveWorktrees Type = "remove_worktrees"
	TypeListUndo        Type = "list_undo"
	TypeUndo            Type = "undo"
	TypePurgeUndo       Type = "purge_undo"
	TypeMessage         Type = "send_message"
	TypeJoin            Type = "subscribe_channels"
	TypeLeave           Type = "unsubscribe_channels"
	TypeResize          Type = "resize_pty"
	TypeMetrics         Type = "get_metrics"
	TypeShutdown        Type = "shutdown"
	TypeDefaults        Type = "set_defaults"
)
