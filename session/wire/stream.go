package wire

// The kinds of event that can be subscribed to, beside notices. Each that is
// about an agent has its ID and Name.
const (
	KindOutput Kind = "worker_stream" // Stream, Chunk and Offset; see Event.Output
	KindGap    Kind = "gap"           // Missed; sent whatever the filter

	KindSpawned   Kind = "agent_spawned"   // Runtime, CLI, PID, Parent, and the Offset that its output begins at
	KindRestarted Kind = "agent_restarted" // PID and RestartCount
	KindRenamed   Kind = "agent_renamed"   // Previous is the old name
	KindExited    Kind = "agent_exited"    // Code or Signal, if known; it follows the last output
	KindReleased  Kind = "agent_released"  // its pane was removed

	KindState   Kind = "state"        // State, Previous and Dialog; also for each new dialog
	KindReady   Kind = "worker_ready" // it has finished starting
	KindIdle    Kind = "agent_idle"   // it has come to rest
	KindStuck   Kind = "stuck"        // Reason and Stuck
	KindUnstuck Kind = "unstuck"      // Reason

	// Each of these has DeliveryID, EventID and Status.
	KindQueued    Kind = "delivery_queued"
	KindInjected  Kind = "delivery_injected" // typing has begun
	KindDelivered Kind = "delivery_verified"
	KindNotSent   Kind = "delivery_failed" // Reason; Status is failed, uncertain, cancelled or expired

	KindMessage Kind = "relay_inbound" // EventID, From, Target, Body and ThreadID
	KindError   Kind = "worker_error"  // Text: why a file in its outbox was not sent
)

// Filter picks events. An empty list stands for all.
type Filter struct {
	Agents []string `json:"agents,omitempty"` // names or ids
	Kinds  []Kind   `json:"kinds,omitempty"`
}

// Subscribe adds to the events that a connection is sent.
type Subscribe struct {
	Filter
	// Without takes these kinds out again, for the filter's agents.
	Without []Kind `json:"without,omitempty"`
	// Since first sends the events after that Seq, other than output.
	Since *uint64 `json:"since,omitempty"`
	// Offsets first sends the output from there on, for agents by name or id.
	Offsets map[string]int64 `json:"offsets,omitempty"`
}

// Subscribed says where a subscription begins, so that it can be taken up again.
type Subscribed struct {
	Seq     uint64           `json:"seq"`
	Offsets map[string]int64 `json:"offsets"` // where each agent's output begins, by id
	IDs     []string         `json:"ids"`     // of the filter's agents
}

// Missed is what a subscriber did not get: all after From, up to and including To.
type Missed struct {
	Of   string `json:"of"` // MissedOutput, in offsets of the event's agent, or MissedEvents, in Seq
	From uint64 `json:"from"`
	To   uint64 `json:"to"`
}

// What can be missed.
const (
	MissedOutput = "output"
	MissedEvents = "events"
)

// Output returns the exact bytes of a KindOutput event.
func (e Event) Output() []byte {
	if e.ChunkB64 != nil {
		return e.ChunkB64
	}
	return []byte(e.Chunk)
}
