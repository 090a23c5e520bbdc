package config

// Action names something that the console does; it is also its key in [keys].
type Action string

// The console's actions.
const (
	Attention Action = "attention"
	Inbox     Action = "inbox"
	Send      Action = "send"
	Mark      Action = "mark"
	Queue     Action = "queue"
	Interrupt Action = "interrupt"
	Mute      Action = "mute"
	Wall      Action = "wall"
	New       Action = "new"
	Backlog   Action = "backlog"
	HandOff   Action = "handoff"
	Shell     Action = "shell"
	Close     Action = "close"
	Kill      Action = "kill"
	Restart   Action = "restart"
	Rename    Action = "rename"
	Read      Action = "read"
	Explain   Action = "explain"
	Diff      Action = "diff"
	Check     Action = "check"
	HandBack  Action = "handback"
	Land      Action = "land"
	Discard   Action = "discard"
	Rollback  Action = "rollback"
	Undo      Action = "undo"
	Try       Action = "try"
	Compare   Action = "compare"
	Workflow  Action = "workflow"
	Ack       Action = "ack"
	Rewind    Action = "rewind"
	Search    Action = "search"
	Switch    Action = "workspace"
	Hosts     Action = "hosts"
	Fit       Action = "fit"
	Resume    Action = "resume"
	Scroll    Action = "scroll"
	Reset     Action = "reset"
	Left      Action = "left"
	Down      Action = "down"
	Up        Action = "up"
	Right     Action = "right"
	Next      Action = "next"
	Previous  Action = "previous"
	Last      Action = "last"
	Pick      Action = "pick"
	Zoom      Action = "zoom"
	Layout    Action = "layout"
	Sidebar   Action = "sidebar"
	Palette   Action = "commands"
	Help      Action = "help"
	Detach    Action = "detach"
)

// The actions on projects and on the operator's own layout.
const (
	Number          Action = "number"
	PreviousProject Action = "previous_project"
	NextProject     Action = "next_project"
	SplitRight      Action = "split_right"
	SplitDown       Action = "split_down"
	BringRight      Action = "bring_right"
	BringDown       Action = "bring_down"
	SwapPrevious    Action = "swap_previous"
	SwapNext        Action = "swap_next"
	Hide            Action = "hide"
	ResizeLeft      Action = "resize_left"
	ResizeDown      Action = "resize_down"
	ResizeUp        Action = "resize_up"
	ResizeRight     Action = "resize_right"
)

// Command declares an action once, for the settings, the help, the hint bar
// and the palette.
type Command struct {
	Action   Action
	Help     string
	Hint     string // its word in the hint bar; "" leaves it out
	defaults []string
}

// Commands lists the actions in the order that they are shown.
var Commands = []Command{
	{Attention, "go to who needs you", "who needs me", []string{"a"}},
	{Inbox, "open the inbox", "inbox", []string{"i"}},
	{Send, "send a prompt", "send", []string{"s"}},
	{New, "start a task", "new", []string{"c"}},
	{Backlog, "show the backlog", "backlog", []string{"T"}},
	{Shell, "shell beside the agent", "shell", []string{"S"}},
	{Zoom, "zoom in or out", "zoom", []string{"z"}},
	{Pick, "pick an agent", "pick", []string{"w"}},
	{Detach, "detach; agents go on", "detach", []string{"d"}},
	{Explain, "why this state", "why", []string{"e"}},
	{Read, "read the conversation", "read", []string{"o"}},
	{Scroll, "scroll, search and copy", "", []string{"["}},
	{Search, "search all agents' output", "", []string{"/"}},
	{Rewind, "rewind the agent", "", []string{"t"}},
	{Close, "close the agent", "close", []string{"x"}},
	{Restart, "restart the agent", "restart", []string{"r"}},
	{Rename, "rename the agent", "", []string{","}},
	{Layout, "change the layout, or close its gaps", "layout", []string{"space"}},
	{Sidebar, "show or hide the sidebar", "", []string{"b"}},
	{Palette, "list all commands", "commands", []string{":"}},
	{Help, "show the keys", "help", []string{"?"}},
	{Wall, "show the wall of cards", "wall", []string{"v"}},
	{Diff, "review the agent's work", "review", []string{"g"}},
	{Land, "land the agent's work", "land", []string{"L"}},
	{Compare, "compare several attempts", "compare", []string{"C"}},
	{HandOff, "hand off to another agent", "", []string{"H"}},
	{Undo, "undo a land or a discard", "", []string{"U"}},
	{Workflow, "show the workflow's steps", "", []string{"f"}},
	{Mark, "mark it for a prompt", "", []string{"m"}},
	{Queue, "edit queued prompts", "", []string{"u"}},
	{Switch, "switch workspace", "", []string{"W"}},
	{Fit, "resize the agent to its pane", "", []string{"="}},
	{Left, "focus left", "", []string{"left", "h"}},
	{Down, "focus down", "", []string{"down", "j"}},
	{Up, "focus up", "", []string{"up", "k"}},
	{Right, "focus right", "", []string{"right", "l"}},
	{Next, "focus the next agent", "", []string{"n"}},
	{Previous, "focus the previous agent", "", []string{"p"}},
	{Last, "focus the last one used", "", []string{";"}},
	{Number, "focus by any number", "", []string{"0", "'"}},
	{PreviousProject, "show the previous project", "", []string{"("}},
	{NextProject, "show the next project", "next project", []string{")"}},
	{SplitRight, "split; a shell to the right", "split", []string{"%"}},
	{SplitDown, "split; a shell below", "", []string{`"`}},
	{BringRight, "bring an agent to the right", "", []string{"|"}},
	{BringDown, "bring an agent below", "", []string{"-"}},
	{SwapPrevious, "swap with the previous pane", "", []string{"{"}},
	{SwapNext, "swap with the next pane", "", []string{"}"}},
	{Hide, "hide the pane", "hide", []string{"!"}},
	{ResizeLeft, "move its border left", "", []string{"C-left", "M-left"}},
	{ResizeDown, "move its border down", "", []string{"C-down", "M-down"}},
	{ResizeUp, "move its border up", "", []string{"C-up", "M-up"}},
	{ResizeRight, "move its border right", "", []string{"C-right", "M-right"}},
	{Check, "show the check's output", "", nil},
	{HandBack, "hand a failure back", "", nil},
	{Discard, "discard the agent's work", "", nil},
	{Rollback, "go back to before a turn", "", nil},
	{Try, "one task for all marked", "", nil},
	{Hosts, "why a host is out of reach", "", nil},
	{Resume, "resume stopped agents", "", nil},
	{Ack, "dismiss the alert", "", nil},
	{Interrupt, "stop the agent's turn", "", nil},
	{Mute, "mute or unmute the agent", "", nil},
	{Kill, "end the agent, keep its pane", "", nil},
	{Reset, "reset the terminal's modes", "", nil},
}
