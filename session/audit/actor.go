package audit

// Actor is who intervenes, and for a policy, why.
type Actor struct {
	By  string `json:"by"`
	Why string `json:"why,omitempty"`

	// Agent is the id of the agent whose rights it has, and empty for the operator.
	Agent string `json:"agent,omitempty"`
	Dir   string `json:"-"` // that agent's directory
	// Confined says that it cannot run programs by itself, and so may start only known agents.
	Confined bool `json:"-"`

	// Shell is the id of the pane in which the operator typed the command, and PID is that command's.
	Shell string `json:"-"`
	PID   int    `json:"-"`
	// Doubt says why a command from a shell is not taken for the operator's, with the way out.
	Doubt string `json:"-"`
}

// outsider stands in Actor.Agent for an agent that has no pane here.
const outsider = "outside"

// Outsider returns the actor for such an agent.
func Outsider(dir string) Actor { return Actor{By: "an agent outside", Agent: outsider, Dir: dir} }

// Outside reports whether the actor is such an agent.
func (by Actor) Outside() bool { return by.Agent == outsider }

// Confine limits an actor to an agent's rights, and to starting known agents.
func (by Actor) Confine(dir string) Actor {
	if by.Agent == "" || by.Outside() {
		by = Outsider(dir)
	}
	by.Confined = true
	return by
}
