package wire

// OpenShell starts the shell that SHELL names, in the directory where an agent works.
type OpenShell struct {
	Target // with none, the shell opens in Cwd
	// Beside makes it that agent's. An agent has one such shell, and a second request returns the first.
	Beside bool `json:"beside,omitempty"`
	// Popup has it run one command, in a pane that only a console's pop-up shows.
	Popup *Popup `json:"popup,omitempty"`

	// These are as in a Spec.
	Cwd     Bytes   `json:"cwd,omitempty"`
	Environ []Bytes `json:"environ,omitempty"`
	Cols    int     `json:"cols,omitempty"`
	Rows    int     `json:"rows,omitempty"`
}

// Popup is one of the operator's own commands.
type Popup struct {
	Run    string `json:"run"` // a line for the shell
	Title  string `json:"title"`
	Width  int    `json:"width"` // in hundredths of the window
	Height int    `json:"height"`
}
