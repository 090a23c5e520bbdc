package wire

import "time"

// Restart starts an agent again, in the same conversation unless Fresh is set.
type Restart struct {
	Target
	Fresh bool `json:"fresh,omitempty"`
	// Swept says that a selector has chosen the agent, and nobody has named it. A one-shot run is then refused.
	Swept bool `json:"swept,omitempty"`
}

// Resumable is an agent that a reboot or a stop has ended.
type Resumable struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Argv    []string  `json:"argv"`
	Cwd     string    `json:"cwd"`
	SavedAt time.Time `json:"saved_at"`
	Queued  int       `json:"queued"`
	Origin  *Origin   `json:"origin,omitempty"`
}

// Resumables are in the order of their creation.
type Resumables struct {
	Agents []Resumable `json:"agents"`
}

// Resume starts resumable agents again: those named, or all.
type Resume struct {
	Names   []string `json:"names,omitempty"`
	Environ []Bytes  `json:"environ,omitempty"` // the caller's; only names were stored
	// Env has NAME=value for the named agents. One that was started with a variable
	// in its Spec's Env is not resumed unless that is here, or is the same in Environ.
	Env     []Bytes `json:"env,omitempty"`
	OnlyEnv bool    `json:"only_env,omitempty"` // Env takes the place of all such variables
	Fresh   bool    `json:"fresh,omitempty"`
	Forget  bool    `json:"forget,omitempty"` // drop them instead
}

// Resumed has an entry for each agent that was tried.
type Resumed struct {
	Agents []Revival `json:"agents"`
}

// Revival is what came of resuming one agent.
type Revival struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Conversation is "same", "new", or nil where tiller has not chosen one.
	// Only an older server gives "latest".
	Conversation *string  `json:"conversation"`
	Missing      []string `json:"missing_env"`    // variables that it had, and the caller has not
	Error        *string  `json:"error"`          // if set, it can still be resumed
	Note         string   `json:"note,omitempty"` // what is not as it was
}

// Timeline is the extent of an agent's recording. Here, in Rewind and in
// ReadPage, the target may have been removed.
type Timeline struct {
	ID    string    `json:"id"`
	Name  string    `json:"name"`
	Argv  []string  `json:"argv"`
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
	Marks []Mark    `json:"marks"`
}

// Mark is a change of state, dialog or alert.
type Mark struct {
	At    time.Time `json:"at"`
	State State     `json:"state"`
	Stuck string    `json:"stuck,omitempty"` // the reason
	Text  string    `json:"text,omitempty"`  // the evidence or the question
}

// Rewind asks for an agent's screen as it was.
type Rewind struct {
	Target
	At time.Time `json:"at"`
	// Line is the text of a Match at that time. Output that came in one piece
	// is then played only until the line shows.
	Line string `json:"line,omitempty"`
}

// Moment is a screen of the past.
type Moment struct {
	Screen
	Before *time.Time `json:"before"` // of the output before the last that it shows
	After  *time.Time `json:"after"`  // of the next output
}

// ReadPage asks for what a recording holds after a time.
type ReadPage struct {
	Target
	After time.Time `json:"after,omitzero"`
}

// Page is a part of a recording. The next one is after Last.
type Page struct {
	Entries []Entry   `json:"entries"`
	Last    time.Time `json:"last"`
	More    bool      `json:"more"`
}

// Entry is one thing that a recording holds. At most one kind of field after the times is set.
type Entry struct {
	At      time.Time `json:"at"`
	ClockUS int64     `json:"clock_us"` // awake time since its run began, which a restart sets back

	Screen   *Screen `json:"screen,omitempty"` // to start from: at first, after a gap and after a restart
	Output   []byte  `json:"output,omitempty"`
	Cols     int     `json:"cols,omitempty"` // with Rows, a resize
	Rows     int     `json:"rows,omitempty"`
	Mark     *Mark   `json:"mark,omitempty"`
	Observed string  `json:"observed,omitempty"` // what the detector was told, for `tiller explain --cast`
}

// Search looks through all lines that agents have shown.
type Search struct {
	Pattern string    `json:"pattern"`          // a regular expression
	Select  string    `json:"select,omitempty"` // as in List; names may be of removed agents
	Since   time.Time `json:"since,omitzero"`
	Limit   int       `json:"limit,omitempty"` // the newest so many
}

// Matches are oldest first.
type Matches struct {
	Matches []Match `json:"matches"`
	More    bool    `json:"more"` // older ones were left out
}

// Match is a line, and when it appeared.
type Match struct {
	ID   string    `json:"id"`
	Name string    `json:"name"`
	At   time.Time `json:"at"`
	Line string    `json:"line"`
}
