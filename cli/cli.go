// Package cli is the command line: a file per verb, which parses, calls and
// prints. It is a part of the tiller application, not an API.
package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"tiller/config/plain"

	"github.com/spf13/cobra"
)

// app holds the flags that every verb takes.
type app struct {
	workspaceID string
	host        string
	alone       bool // --host named this machine
	json        bool
	running     bool // the arguments were accepted, so an error is not one of usage
}

// Main runs a command line and returns its exit status.
func Main(args []string) int {
	if verb, ok := internalVerb(args); ok {
		if err := verb(args[1:]); err != nil {
			fmt.Fprintln(os.Stderr, "tiller:", err)
			return exitFailed
		}
		return 0
	}
	a := &app{}
	root := a.root()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(context.Background())
	if err == nil {
		return 0
	}
	if !a.running {
		err = usagef("%s `%s --help`", thenSee(err.Error()), cmd.CommandPath())
		// Parsing may have stopped before it reached the flag.
		if end := slices.Index(args, "--"); end >= 0 {
			args = args[:end]
		}
		a.json = a.json || slices.Contains(args, "--json")
	}
	return a.fail(err)
}

const (
	groupDaily    = "daily"
	groupConsole  = "console"
	groupAgents   = "agents"
	groupSteering = "steering"
	groupTeams    = "teams"
	groupReview   = "review"
	groupStatus   = "status"
	groupPast     = "past"
	groupPrograms = "programs"
	groupOther    = "other"
)

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "tiller",
		Short: "Watch and steer coding agents",
		Long: `tiller runs coding agents side by side, and tells you who needs you and who is
going nowhere. With no verb it opens the console.

Run tiller in a repository, and start a task in three steps:
  1. Press Ctrl+Q, then c.
  2. Type the task.
  3. Press Enter.

Then Ctrl+Q i opens the inbox, where you answer, review and land. Ctrl+Q ? lists
the keys. To try it all with no agent or account, run "tiller demo".

Where a verb takes NAMES, give a name, a list such as "a,b", "all", "state:idle",
"stuck:any", "stuck:REASON" or "project:NAME". An agent on another machine is HOST/NAME.
Exit status: 0 done, 1 failed, 2 bad usage, 3 timed out, 4 no such agent or it
has exited, 5 refused.`,
		Example:       "  tiller\n  tiller task add 'Add a tax field' -- claude\n  tiller new api -- codex",
		Version:       version,
		SilenceErrors: true, SilenceUsage: true,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			var verbs []string
			for _, c := range cmd.Commands() {
				verbs = append(verbs, c.Name())
			}
			return fmt.Errorf("no verb %.80q%s", args[0], plain.Suggest(args[0], verbs, "to start a program, use `tiller new -- PROGRAM`"))
		},
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			a.running = true
			return a.checkHost(cmd)
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return a.attach(cmd.Context(), nil, false) },
	}
	root.SetVersionTemplate("tiller {{.Version}}\n")
	root.PersistentFlags().StringVarP(&a.workspaceID, "workspace", "w", "", "the workspace's `ID` (default: TILLER_WORKSPACE, WORKSPACE_ID, or \"default\")")
	root.PersistentFlags().StringVar(&a.host, "host", "", "act on this `HOST` alone: one of [[hosts]], or an ssh destination")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print JSON, errors too")

	cobra.EnableCommandSorting = false
	for _, group := range []struct {
		id, title string
		verbs     []*cobra.Command
	}{
		{groupDaily, "Every day:", []*cobra.Command{
			a.taskVerb(), a.newVerb(), a.lsVerb(), a.inboxVerb(), a.approveVerb(), a.sendVerb(), a.readVerb(), a.diffVerb(), a.landVerb(), a.undoVerb(),
		}},
		{groupConsole, "Console:", []*cobra.Command{a.attachVerb(), a.demoVerb()}},
		{groupAgents, "Agents:", []*cobra.Command{
			a.turnsVerb(), a.usageVerb(), a.keysVerb(), a.waitVerb(),
			a.renameVerb(), a.restartVerb(), a.killVerb(), a.rmVerb(), a.resetVerb(), a.resumeVerb(), a.conversationsVerb(), a.forkVerb(),
		}},
		{groupSteering, "Steering:", []*cobra.Command{
			a.denyVerb(), a.answerVerb(), a.queueVerb(),
			a.interruptVerb(), a.ackVerb(), a.muteVerb(), a.logVerb(),
		}},
		{groupTeams, "Teams:", []*cobra.Command{a.upVerb(), a.downVerb(), a.workflowVerb(), a.worktreeVerb()}},
		{groupReview, "Review:", []*cobra.Command{
			a.reviewVerb(), a.checkVerb(), a.commentVerb(), a.discardVerb(), a.rollbackVerb(),
		}},
		{groupStatus, "Detection:", []*cobra.Command{a.explainVerb(), a.reportVerb(), a.hookVerb()}},
		{groupPast, "Recordings:", []*cobra.Command{a.grepVerb(), a.replayVerb(), a.exportVerb()}},
		{groupPrograms, "For programs:", []*cobra.Command{a.tailVerb(), a.eventsVerb(), a.serveVerb(), a.mcpVerb(), a.skillVerb()}},
		{groupOther, "Workspace and set-up:", []*cobra.Command{
			a.infoVerb(), a.workspacesVerb(), a.upgradeVerb(), a.stopVerb(), a.configVerb(), a.doctorVerb(), a.completionVerb(), a.versionVerb(),
		}},
	} {
		root.AddGroup(&cobra.Group{ID: group.id, Title: group.title})
		for _, verb := range group.verbs {
			verb.GroupID = group.id
			root.AddCommand(verb)
		}
	}
	root.SetHelpCommandGroupID(groupOther)
	return root
}

// takes accepts from least to most arguments; a negative most means any number.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch form := strings.TrimSuffix(cmd.CommandPath(), cmd.Name()) + cmd.Use; {
		case len(args) < least:
			return fmt.Errorf("an argument is missing: the form is `%s`", form)
		case most >= 0 && len(args) > most:
			return fmt.Errorf("%.80q is one argument too many: the form is `%s`", args[most], form)
		}
		return nil
	}
}

// subverbOnly refuses an argument that is not one of a verb's own verbs.
func subverbOnly(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var verbs []string
	for _, c := range cmd.Commands() {
		verbs = append(verbs, c.Name())
	}
	return fmt.Errorf("%s has no verb %.80q%s", cmd.Name(), args[0], plain.Suggest(args[0], verbs, "use one of "+strings.Join(verbs, ", ")))
}
