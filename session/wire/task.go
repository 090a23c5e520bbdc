package wire

import "time"

// The requests about the backlog: tasks that wait in the server, and start as fresh agents in fresh worktrees.
var (
	ReqAddTasks   = Request[AddTasks, AddedTasks]{"add_tasks", ByRight, Once}
	ReqBacklog    = Request[None, Backlog]{"list_tasks", Anyone, Repeatable}
	ReqEditTask   = Request[EditTask, Task]{"edit_task", ByRight, Repeatable}
	ReqMoveTask   = Request[MoveTask, Backlog]{"move_task", Operator, Repeatable}
	ReqRemoveTask = Request[TaskID, Task]{"remove_task", ByRight, Once} // an agent that it has started stays, with its worktree
	ReqRetryTask  = Request[RetryTask, Task]{"retry_task", Operator, Once}
	ReqLimitTasks = Request[LimitTasks, Backlog]{"limit_tasks", Operator, Repeatable}
)

// KindBacklog is the event that says that the backlog has changed, with its Tasks.
// A console also gets one when it attaches, unless there are no tasks.
const KindBacklog Kind = "backlog"

// TaskState is how far a task has come.
type TaskState string

// The states of a task.
const (
	TaskQueued    TaskState = "queued"
	TaskRunning   TaskState = "running" // only these count against the limit
	TaskReview    TaskState = "review"  // its agent has finished, and its work is yet to be landed or discarded
	TaskLanded    TaskState = "landed"
	TaskDiscarded TaskState = "discarded"
	TaskFailed    TaskState = "failed" // it could not start, or its agent ended with nothing to review
)

// Finished reports whether nothing is left to do about a task in this state.
func (s TaskState) Finished() bool { return s == TaskLanded || s == TaskDiscarded }

// Task is a task of the backlog. A value that is absent is nil.
type Task struct {
	ID      int       `json:"id"` // in its workspace; never used again
	Text    string    `json:"text"`
	State   TaskState `json:"state"`
	Agent   *string   `json:"agent"` // the name of the agent that it started, which may be gone
	AgentID *string   `json:"agent_id"`
	Host    *string   `json:"host"`
	Detail  *string   `json:"detail"`  // what it waits for, or why it failed
	Blocked bool      `json:"blocked"` // it is queued, and will not start until the operator does what Detail says

	Project string   `json:"project"`
	Dir     string   `json:"dir"` // in the checkout that its worktree is made from
	Branch  *string  `json:"branch"`
	Argv    []string `json:"argv"`
	After   []int    `json:"after"`
	Check   *string  `json:"check"`

	AddedAt   time.Time  `json:"added_at"`
	StartedAt *time.Time `json:"started_at"`
	EndedAt   *time.Time `json:"ended_at"`
}

// Backlog lists the tasks. Those that are queued start in this order, as far as they are free to.
type Backlog struct {
	Tasks []Task   `json:"tasks"`
	Limit int      `json:"limit"`
	Argv  []string `json:"argv"` // the command of a task that is given none; empty if there is none yet
}

// TaskCounts sums up a backlog.
type TaskCounts struct {
	Host    string `json:"host,omitempty"` // set by a console, for another machine's
	Queued  int    `json:"queued"`
	Blocked int    `json:"blocked"` // of those that are queued
	Running int    `json:"running"`
	Review  int    `json:"review"`
	Failed  int    `json:"failed"`
	Limit   int    `json:"limit"`
}

// AddTasks adds a task for each text, or none at all.
type AddTasks struct {
	Texts []string `json:"texts"`
	// Agent says how each is started. Cwd is any directory of the repository. With no CLI, the command is
	// that of [Backlog]. With no Name, agent and branch are named from the text. Prompt is not used.
	Agent Spec   `json:"agent"`
	Base  string `json:"base,omitempty"`  // the branch to start from; by default that of the settings, or the one that Cwd is on now
	After []int  `json:"after,omitempty"` // the tasks that must have landed first
	// Like is the id of an agent whose environment, variables, profile and role they get. Only the operator may give it.
	Like string `json:"like,omitempty"`
	// Now starts them at once, whatever the limit, and replies when they have started.
	// One that cannot start stays as a failed task, and the error says why.
	Now bool `json:"now,omitempty"`
}

// AddedTasks are in the order of their texts.
type AddedTasks struct {
	Tasks  []Task  `json:"tasks"`
	Agents []Agent `json:"agents"` // empty unless they were to start now
}

// TaskID names a task.
type TaskID struct {
	ID int `json:"id"`
}

// EditTask changes what is not nil, of a task that is queued, has failed or was discarded.
type EditTask struct {
	ID    int     `json:"id"`
	Text  *string `json:"text,omitempty"`
	After *[]int  `json:"after,omitempty"`
	Check *string `json:"check,omitempty"`
	Argv  []Bytes `json:"argv,omitempty"`
}

// MoveTask changes a queued task's place in the order.
type MoveTask struct {
	ID     int `json:"id"`
	Before int `json:"before,omitempty"` // another task; with none, it goes to the end
}

// RetryTask queues a task again that has failed or was discarded, or gives a queued one a new environment.
// One in review whose agent is gone gets another in the same worktree, with no prompt.
type RetryTask struct {
	ID      int     `json:"id"`
	Environ []Bytes `json:"environ,omitempty"` // as in Spec
	Env     []Bytes `json:"env,omitempty"`
	Now     bool    `json:"now,omitempty"` // as in AddTasks
}

// LimitTasks sets how many tasks run at once. Zero starts no more.
type LimitTasks struct {
	Limit int `json:"limit"`
}
