package wire

// Message is text for an agent, for "*" or for a "#channel". It is typed with
// its sender's name, through the guarded queue.
type Message struct {
	To       string `json:"to"`
	Text     string `json:"text"`
	From     string `json:"from,omitempty"` // ignored if an agent sends it
	ThreadID string `json:"thread_id,omitempty"`
	Priority int32  `json:"priority,omitempty"` // a lower one goes first
}

// Sent says who a message was queued for.
type Sent struct {
	EventID string   `json:"event_id"`
	Targets []string `json:"targets"`
}

// Channels are joined or left by an agent.
type Channels struct {
	Target
	Channels []string `json:"channels"`
}

// Resize gives an agent's terminal a size, until a console gives it another.
type Resize struct {
	Target
	Cols int `json:"cols"`
	Rows int `json:"rows"`
}

// Defaults fill in what this connection's Specs leave out.
type Defaults struct {
	Cwd     Bytes   `json:"cwd,omitempty"`
	Environ []Bytes `json:"environ,omitempty"`
	// ReadOnly makes the server refuse whatever would change anything. It cannot be taken back.
	ReadOnly bool `json:"read_only,omitempty"`
	// Confined gives the connection no more than the rights of an agent in Cwd
	// that can start only known agents. It cannot be taken back.
	Confined bool `json:"confined,omitempty"`
}

// Metrics are the server's own, for finding a leak.
type Metrics struct {
	Goroutines int    `json:"goroutines"`
	HeapBytes  uint64 `json:"heap_bytes"` // in use, after a collection
}
