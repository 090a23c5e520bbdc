package wire

// ReqPlace tells what a form must know of the server's machine before it starts an agent there.
var ReqPlace = Request[ReadPlace, Place]{"read_place", Operator, Repeatable}

// ReadPlace asks about a directory.
type ReadPlace struct {
	Dir     Bytes   `json:"dir,omitempty"`     // as a Spec's Cwd, and maybe unfinished; the first of Known if empty
	Known   []Bytes `json:"known,omitempty"`   // directories that have been worked in
	Environ []Bytes `json:"environ,omitempty"` // as in Spec
}

// Place is a directory, and what could be started in it.
type Place struct {
	Dir        Bytes    `json:"dir"`
	Problem    string   `json:"problem,omitempty"`     // why nothing can start there
	NoWorktree string   `json:"no_worktree,omitempty"` // why it can have none
	Base       string   `json:"base,omitempty"`        // what a worktree would start from
	Prefix     string   `json:"prefix"`                // of a worktree's branch, before its agent's name
	Taken      []string `json:"taken"`                 // the names that have such a branch

	Folders  []Bytes  `json:"folders"`  // the names that could finish the last part of the path that was asked about
	Known    []Bytes  `json:"known"`    // those that exist, once each, with its repository in place of a linked worktree
	Programs []string `json:"programs"` // the agents that are installed
	Shell    string   `json:"shell"`
}
